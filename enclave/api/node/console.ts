import { console } from "../web/console/global.js";
import { makeConsole } from "../web/console/methods.js";
import { Level } from "../web/console/output.js";

interface Output {
  write(text: string): unknown;
}

/** A console that writes lines to streams of the caller's. */
class Console {
  constructor(first: Output | { stdout: Output; stderr?: Output }, second?: Output) {
    const { stdout, stderr = stdout } = "write" in first ? { stdout: first, stderr: second } : first;
    Object.assign(
      this,
      makeConsole((level, compose) => (level >= Level.Warn ? stderr : stdout).write(`${compose()}\n`)),
    );
  }
}

export default Object.assign(console, { Console });
