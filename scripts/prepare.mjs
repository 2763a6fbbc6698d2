// npm runs `prepare` before it packs this package or installs it from git, where it must build. It also runs it after
// a plain `npm ci` or `npm install` in a clone, where nobody has asked for a native build yet.
import { spawn } from "node:child_process";
import { createWriteStream, existsSync, realpathSync } from "node:fs";

const { npm_command: command = "", npm_config_global: global, npm_config_local_prefix: project } = process.env;
const isOwnProject = project !== undefined && realpathSync(project) === process.cwd();
// And it runs it when a project links to an installed copy, as "tfaas init" may arrange. That has no source to build.
const hasSource = existsSync("scripts/run.mjs");

if (hasSource && (!isOwnProject || global === "true" || ["pack", "publish", "link"].includes(command))) {
  const build = spawn(process.execPath, ["scripts/run.mjs", "build"], { stdio: ["ignore", 2, "pipe"] });
  build.on("close", (status) => (process.exitCode = status ?? 1));
  build.stderr?.pipe(process.stderr);
  // npm hides a script's output unless it fails, and a first build takes minutes. So show it on the terminal, if any.
  if (!process.stderr.isTTY) {
    const terminal = createWriteStream("/dev/tty", { flags: "r+" }).on("error", () => {});
    build.stderr?.on("data", (chunk) => terminal.write(chunk));
  }
}
