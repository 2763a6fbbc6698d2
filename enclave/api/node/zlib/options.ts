import {
  type CodecHandle,
  openBrotliDecoder,
  openBrotliEncoder,
  openDeflater,
  openInflater,
} from "../../web/compression/codec.js";
import { expectBytes } from "../../web/buffer-source.js";
import { codedError, expectNumber, notOffered, outOfRange } from "../errors.js";
import { constants } from "./constants.js";

export const modes = [
  "Deflate",
  "Inflate",
  "Gzip",
  "Gunzip",
  "DeflateRaw",
  "InflateRaw",
  "Unzip",
  "BrotliCompress",
  "BrotliDecompress",
] as const;
export type Mode = (typeof modes)[number];
export type Options = Record<string, unknown>;

export interface Settings {
  open: () => CodecHandle;
  chunkBytes: number;
  maxOutputBytes: number;
  /** Kinds of flush: after each write, at the end, the one that ends the data, and the default of `flush()`. */
  flush: number;
  finishFlush: number;
  finish: number;
  fullFlush: number;
}

const maxStepBytes = 1024 * 1024;

export function readSettings(mode: Mode, options: Options): Settings {
  const isBrotli = mode.startsWith("Brotli");
  const finish = isBrotli ? constants.BROTLI_OPERATION_FINISH : constants.Z_FINISH;
  const maxFlush = isBrotli ? finish : constants.Z_BLOCK;
  return {
    open: isBrotli ? brotliOpener(mode, options) : zlibOpener(mode, options),
    chunkBytes: Math.min(numberIn(options, "chunkSize", 64, Infinity) ?? constants.Z_DEFAULT_CHUNK, maxStepBytes),
    maxOutputBytes: numberIn(options, "maxOutputLength", 1, Number.MAX_SAFE_INTEGER) ?? Infinity,
    flush: numberIn(options, "flush", 0, maxFlush) ?? 0,
    finishFlush: numberIn(options, "finishFlush", 0, maxFlush) ?? finish,
    finish,
    fullFlush: isBrotli ? constants.BROTLI_OPERATION_FLUSH : constants.Z_FULL_FLUSH,
  };
}

export function readTuning(options: Options): [level: number, strategy: number] {
  return [numberIn(options, "level", -1, 9) ?? -1, numberIn(options, "strategy", 0, constants.Z_FIXED) ?? 0];
}

function zlibOpener(mode: Mode, options: Options): () => CodecHandle {
  const isDeflater = mode.startsWith("Deflate") || mode === "Gzip";
  // 0 leaves the size of the window to the header.
  const usesHeader = !isDeflater && mode !== "InflateRaw" && !options.windowBits;
  const bits = usesHeader ? 0 : (numberIn(options, "windowBits", mode === "Gzip" ? 9 : 8, 15) ?? 15);
  const headerBits = mode === "Unzip" ? 32 : mode.startsWith("G") ? 16 : 0;
  const windowBits = mode === "DeflateRaw" ? -Math.max(bits, 9) : mode === "InflateRaw" ? -bits : bits + headerBits;
  const [level, strategy] = readTuning(options);
  const memLevel = numberIn(options, "memLevel", 1, 9) ?? constants.Z_DEFAULT_MEMLEVEL;
  const dictionary = options.dictionary === undefined ? undefined : expectBytes(options.dictionary);
  if (!isDeflater) return () => openInflater(windowBits, dictionary);
  return () => openDeflater(windowBits, dictionary, level, memLevel, strategy);
}

function brotliOpener(mode: Mode, { params, dictionary }: Options): () => CodecHandle {
  if (dictionary !== undefined) throw notOffered("A Brotli dictionary", "only zlib's formats take one here");
  const values: number[] = [];
  for (const [key, value] of Object.entries(params ?? {})) {
    if (!/^[0-8]$/.test(key))
      throw codedError(RangeError, "ERR_BROTLI_INVALID_PARAM", `${key} is not a Brotli parameter`);
    if (typeof value !== "boolean") expectNumber(value, "options.params[key]");
    values[Number(key)] = Number(value) >>> 0;
  }
  return mode === "BrotliCompress" ? () => openBrotliEncoder(...values) : openBrotliDecoder;
}

function numberIn(options: Options, name: string, min: number, max: number): number | undefined {
  const value = options[name];
  if (value === undefined || Number.isNaN(value)) return undefined;
  expectNumber(value, `options.${name}`);
  if (!Number.isFinite(value) || value < min || value > max) {
    throw outOfRange(`options.${name}`, `>= ${min} and <= ${max}`, value);
  }
  return Math.trunc(value);
}
