import { secretsEqual } from "../../web/crypto/hash-ops.js";
import { fillRandom, randomBytes as makeRandomBytes } from "../../web/crypto/random.js";
import { codedError, expectInteger, expectNumber, invalidType, outOfRange } from "../errors.js";
import { callBack, isBinary, MAX_INT32, toBuffer, toBytes } from "./common.js";

const INTEGER_RANGE = 2 ** 48;

export function randomBytes(size: unknown, callback?: unknown) {
  expectNumber(size, "size");
  if (!(size >= 0 && size <= MAX_INT32)) throw outOfRange("size", `>= 0 && <= ${MAX_INT32}`, size);
  const bytes = toBuffer(makeRandomBytes(Math.floor(size)));
  return callback === undefined ? bytes : callBack(callback, () => [bytes]);
}

/** The offset and the size count elements. */
export function randomFillSync<T>(target: T, offset: unknown = 0, size?: unknown): T {
  const bytes = toBinary(target, "buf");
  const width = (target as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
  expectInteger(offset, "offset", 0, bytes.length / width);
  size ??= bytes.length / width - offset;
  expectInteger(size, "size", 0, bytes.length / width - offset);
  fillRandom(bytes.subarray(offset * width, (offset + size) * width));
  return target;
}

export function randomFill(target: unknown, ...rest: unknown[]): void {
  const callback = rest.pop();
  randomFillSync(target, rest[0], rest[1]);
  callBack(callback, () => [target]);
}

export function randomInt(...inputs: unknown[]) {
  const callback = typeof inputs.at(-1) === "function" ? inputs.pop() : undefined;
  const [min, max] = (inputs[1] === undefined ? [0, inputs[0]] : inputs) as [number, number];
  if (!Number.isSafeInteger(min)) throw invalidType("min", "a safe integer", min);
  if (!Number.isSafeInteger(max)) throw invalidType("max", "a safe integer", max);
  const range = max - min;
  if (range <= 0) throw outOfRange("max", `greater than the value of "min" (${min})`, max);
  if (range >= INTEGER_RANGE) throw outOfRange("max - min", `<= ${INTEGER_RANGE - 1}`, range);
  let drawn: number;
  // Draws from the last, partial round of the range would favour small numbers.
  do drawn = makeRandomBytes(6).reduce((number, byte) => number * 256 + byte, 0);
  while (drawn >= INTEGER_RANGE - (INTEGER_RANGE % range));
  const value = min + (drawn % range);
  return callback === undefined ? value : callBack(callback, () => [value]);
}

export function timingSafeEqual(first: unknown, second: unknown): boolean {
  const [left, right] = [toBinary(first, "buf1"), toBinary(second, "buf2")];
  if (left.length === right.length) return secretsEqual(left, right);
  throw codedError(RangeError, "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length");
}

function toBinary(value: unknown, name: string): Uint8Array {
  if (!isBinary(value)) throw invalidType(name, "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", value);
  return toBytes(value, name);
}
