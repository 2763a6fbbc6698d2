import { TextDecoder } from "../../web/encoding/decoder.js";
import { TextEncoder } from "../../web/encoding/encoder.js";
import { Buffer } from "../buffer/buffer.js";
import { withLazy } from "../define.js";
import { expectFunction, expectString, invalidType, invalidValue } from "../errors.js";
import { addAbortListener, type Signal } from "../events.js";
import { process } from "../process/index.js";
import { isDeepEqual } from "./deep-equal.js";
import { format, formatWithOptions, inspect, stripVTControlCharacters } from "./inspect.js";
import { callbackify, promisify } from "./promisify.js";
import types from "./types.js";

function inherits(child: { prototype: object }, parent: { prototype?: object } | undefined): void {
  if (!parent?.prototype) throw invalidType("superCtor", "a constructor", parent);
  Object.defineProperty(child, "super_", { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

function deprecate(original: unknown, message: string, code?: string): unknown {
  expectFunction(original, "fn");
  let hasWarned = false;
  const warn = () => {
    if (!hasWarned) process.emitWarning(message, "DeprecationWarning", code);
    hasWarned = true;
  };
  return new Proxy(original, {
    apply(target, self, args: unknown[]) {
      warn();
      return target.apply(self, args);
    },
    construct(target, args, newTarget) {
      warn();
      return Reflect.construct(target, args, newTarget) as object;
    },
  });
}

function debuglog(section: string): unknown {
  const name = section.toUpperCase();
  const patterns = (process.env.NODE_DEBUG ?? "").toUpperCase().split(",");
  const enabled = patterns.some((each) =>
    new RegExp(
      `^${each
        .split("*")
        .map((part) => RegExp.escape(part))
        .join(".*")}$`,
    ).test(name),
  );
  const log = (...args: unknown[]) => {
    if (enabled) process.stderr.write(`${name} ${process.pid}: ${format(...args)}\n`);
  };
  return Object.assign(log, { enabled });
}

/** No stream here is a terminal, so text is styled only if the caller asks not to check. */
function styleText(styles: string | string[], text: string, { validateStream = true } = {}): string {
  expectString(text, "text");
  return [styles].flat().reduceRight((styled, style) => {
    const codes = (inspect.colors as unknown as Partial<Record<string, [open: number, close: number]>>)[style];
    if (!codes && style !== "none") throw invalidValue("format", style);
    return validateStream || !codes ? styled : `\x1b[${codes[0]}m${styled}\x1b[${codes[1]}m`;
  }, text);
}

const typeIs = (type: string) => (value: unknown) => typeof value === type;

/** Node 23 removed these, and older packages still call them. */
const removed = {
  isBoolean: typeIs("boolean"),
  isFunction: typeIs("function"),
  isNumber: typeIs("number"),
  isString: typeIs("string"),
  isSymbol: typeIs("symbol"),
  isUndefined: typeIs("undefined"),
  isNull: (value: unknown) => value === null,
  isNullOrUndefined: (value: unknown) => value === null || value === undefined,
  isObject: (value: unknown) => typeof value === "object" && value !== null,
  isPrimitive: (value: unknown) => Object(value) !== value,
  isError: (value: unknown) => Error.isError(value) || value instanceof Error,
  isDate: (value: unknown) => types.isDate(value),
  isRegExp: (value: unknown) => types.isRegExp(value),
  isBuffer: (value: unknown) => Buffer.isBuffer(value),
};

export default withLazy(
  {
    ...removed,
    inherits,
    deprecate,
    debuglog,
    debug: debuglog,
    styleText,
    isArray: Array.isArray,
    isDeepStrictEqual: (a: unknown, b: unknown) => isDeepEqual(a, b, true),
    toUSVString: (value: unknown) => String(value).toWellFormed(),
    aborted: (signal: Signal) => new Promise<void>((resolve) => addAbortListener(signal, resolve)),
    _extend: (target: object, source: unknown) => (removed.isObject(source) ? Object.assign(target, source) : target),
    // Wrapped, as packages destructure these at load, and the code behind them is large.
    format: (...args: unknown[]) => format(...args),
    formatWithOptions: (options: object, ...args: unknown[]) => formatWithOptions(options, ...args),
    stripVTControlCharacters: (text: string) => stripVTControlCharacters(text),
  },
  {
    inspect: () => inspect,
    promisify: () => promisify,
    callbackify: () => callbackify,
    types: () => types,
    TextDecoder: () => TextDecoder,
    TextEncoder: () => TextEncoder,
  },
);
