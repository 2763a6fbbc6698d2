#!/usr/bin/env node
import "../shared/compile-cache.js";
import { run } from "./program.js";

// A reader that leaves early, such as `head`, is no failure of ours.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

// Not process.exit(), which would cut short what is still being written to a pipe.
void run(process.argv.slice(2)).then((status) => {
  // A command that has printed its result may have set one.
  process.exitCode ??= status;
});
