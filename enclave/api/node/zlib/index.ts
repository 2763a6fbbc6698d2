import { op } from "../../core/ops.js";
import { Timer } from "../../core/timers.js";
import { toBytes } from "../../web/http/convert.js";
import { encodeUtf8 } from "../../web/utf8.js";
import { withLazy } from "../define.js";
import { expectFunction, expectInteger, invalidType } from "../errors.js";
import { codes, constants } from "./constants.js";
import { Engine } from "./engine.js";
import { type Mode, modes, type Options } from "./options.js";
import { streamClass } from "./stream.js";

const checksum = op<(bytes: Uint8Array, start: number) => number>("crc32");

function crc32(data: unknown, start: unknown = 0): number {
  expectInteger(start, "value", 0, 2 ** 32 - 1);
  return checksum(toInput(data), start);
}

function toInput(data: unknown): Uint8Array {
  const bytes = typeof data === "string" ? encodeUtf8(data) : toBytes(data);
  if (!bytes) throw invalidType("buffer", "a string, a Buffer, an ArrayBuffer or a view of one", data);
  return bytes;
}

/** Checks the arguments now, and gives the work to do. */
function prepare(mode: Mode, data: unknown, options: Options | undefined): () => unknown {
  const input = toInput(data);
  const engine = new Engine(mode, options ?? {});
  return () => {
    try {
      const buffer = engine.collect(input, engine.settings.finishFlush);
      return options?.info ? { buffer, engine } : buffer;
    } finally {
      engine.close();
    }
  };
}

function withCallback(mode: Mode, data: unknown, options: unknown, callback: unknown): void {
  if (typeof options === "function") return withCallback(mode, data, undefined, options);
  expectFunction(callback, "callback");
  const work = prepare(mode, data, options as Options | undefined);
  const run = () => {
    let result;
    try {
      result = work();
    } catch (error) {
      return callback(error);
    }
    return callback(null, result);
  };
  new Timer(run, [], 0);
}

// Node still has zlib's constants on the module too.
const legacyConstants = Object.entries(constants).filter(([name]) => !name.startsWith("BROTLI"));
const zlib: Record<string, unknown> = { ...Object.fromEntries(legacyConstants), constants, codes, crc32 };

for (const mode of modes) {
  const verb = mode.replace(/^./, (first) => first.toLowerCase());
  zlib[verb] = (data: unknown, options: unknown, callback: unknown) => withCallback(mode, data, options, callback);
  zlib[`${verb}Sync`] = (data: unknown, options?: Options) => prepare(mode, data, options)();
  zlib[`create${mode}`] = (options?: Options) => new (zlib[mode] as ReturnType<typeof streamClass>)(options);
  withLazy(zlib, { [mode]: () => streamClass(mode) });
}

export default zlib;
