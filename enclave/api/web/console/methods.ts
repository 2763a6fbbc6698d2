// The Console standard, with Node's formatting. Its methods need no `this`.
import { now } from "../../core/call.js";
import { format, inspect } from "../../node/util/inspect.js";
import { Level, type Write } from "./output.js";
import { formatTable } from "./table.js";

export function makeConsole(write: Write) {
  let indent = "";
  const say: Write = (level, compose) => {
    write(level, () => (indent ? indent + compose().replaceAll("\n", `\n${indent}`) : compose()));
  };
  const printer =
    (level: Level) =>
    (...args: unknown[]): void => {
      say(level, () => formatAll(args));
    };
  const [log, warn] = [printer(Level.Log), printer(Level.Warn)];
  const group = (...label: unknown[]) => {
    if (label.length > 0) log(...label);
    indent += "  ";
  };
  const trace = (...args: unknown[]) => {
    const site = { name: "Trace", message: formatAll(args), stack: "" };
    (Error as unknown as { captureStackTrace(target: object, above: unknown): void }).captureStackTrace(site, trace);
    say(Level.Error, () => site.stack);
  };
  // There is no screen to clear, and no profiler.
  const ignore = () => undefined;
  return {
    ...{ log, warn, debug: printer(Level.Debug), info: printer(Level.Info), error: printer(Level.Error), trace },
    ...{ dirxml: log, group, groupCollapsed: group, groupEnd: () => void (indent = indent.slice(2)) },
    ...{ clear: ignore, profile: ignore, profileEnd: ignore, timeStamp: ignore },
    ...makeCounters(log, warn),
    ...makeTimers(log, warn),
    assert: (condition?: unknown, ...args: unknown[]) => {
      if (condition) return;
      if (typeof args[0] === "string") warn(`Assertion failed: ${args[0]}`, ...args.slice(1));
      else warn("Assertion failed", ...args);
    },
    dir: (value?: unknown, options?: object) => {
      say(Level.Log, () => inspect(value, { customInspect: false, ...options }));
    },
    table: (data?: unknown, columns?: unknown) => {
      if (typeof data !== "object" || data === null) log(data);
      else say(Level.Log, () => formatTable(data, Array.isArray(columns) ? columns.map(String) : undefined));
    },
  };
}

type Print = (...args: unknown[]) => void;

function makeCounters(log: Print, warn: Print) {
  const counts = new Map<string, number>();
  return {
    count: (label: unknown = "default") => {
      const count = (counts.get(String(label)) ?? 0) + 1;
      counts.set(String(label), count);
      log(`${String(label)}: ${String(count)}`);
    },
    countReset: (label: unknown = "default") => {
      if (!counts.delete(String(label))) warn(`Count for '${String(label)}' does not exist`);
    },
  };
}

function makeTimers(log: Print, warn: Print) {
  const starts = new Map<string, number>();
  const report = (method: string, label: string, args: unknown[]) => {
    const startMs = starts.get(label);
    if (startMs === undefined) warn(`No such label '${label}' for console.${method}()`);
    else log("%s: %dms", label, now() - startMs, ...args);
  };
  return {
    time: (label: unknown = "default") => {
      if (starts.has(String(label))) warn(`Label '${String(label)}' already exists for console.time()`);
      else starts.set(String(label), now());
    },
    timeLog: (label: unknown = "default", ...args: unknown[]) => {
      report("timeLog", String(label), args);
    },
    timeEnd: (label: unknown = "default") => {
      report("timeEnd", String(label), []);
      starts.delete(String(label));
    },
  };
}

// Most lines are plain words and numbers, which need not load the formatter.
function formatAll(args: unknown[]): string {
  const hasPlaceholders = args.length > 1 && typeof args[0] === "string" && args[0].includes("%");
  return !hasPlaceholders && args.every(isPlain) ? args.join(" ") : format(...args);
}

function isPlain(value: unknown): boolean {
  return (
    typeof value === "string" || typeof value === "boolean" || (typeof value === "number" && !Object.is(value, -0))
  );
}
