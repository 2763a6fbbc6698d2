import { format, inspect } from "./util/inspect.js";

interface Output {
  write(text: string): unknown;
}

const globalConsole = Reflect.get(globalThis, "console") as object;

/** A console that writes lines to streams of the caller's. */
class Console {
  constructor(first: Output | { stdout: Output; stderr?: Output }, second?: Output) {
    const { stdout, stderr = stdout } = "write" in first ? { stdout: first, stderr: second } : first;
    let indent = "";
    const writer =
      (output: Output) =>
      (...args: unknown[]): void => {
        output.write(`${format(...args).replace(/^/gm, indent)}\n`);
      };
    const [log, error] = [writer(stdout), writer(stderr)];
    const group = (...label: unknown[]) => {
      if (label.length > 0) log(...label);
      indent += "  ";
    };
    Object.assign(this, { log, info: log, debug: log, error, warn: error, trace: error, group, groupCollapsed: group });
    Object.assign(this, {
      groupEnd: () => void (indent = indent.slice(2)),
      dir: (value: unknown, options?: object) => log("%s", inspect(value, { customInspect: false, ...options })),
    });
  }
}

export default Object.assign(globalConsole, { Console });
