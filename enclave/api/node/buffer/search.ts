import { op } from "../../core/ops.js";
import { invalidType } from "../errors.js";
import { codecOf } from "./codecs.js";

/** The first match at or after `from`, or with a negative `step` the last at or before, in steps from 0. */
const findBytes = op<(haystack: Uint8Array, needle: Uint8Array, from: number, step: number) => number>("findBytes");

export const compareBytes = op<(a: Uint8Array, b: Uint8Array) => -1 | 0 | 1>("compareBytes");

export function search(
  bytes: Uint8Array,
  value: unknown,
  offset: unknown,
  encoding: unknown,
  direction: 1 | -1,
): number {
  if (typeof offset === "string") [offset, encoding] = [undefined, offset];
  let from = Math.trunc(Number(offset));
  if (Number.isNaN(from)) from = direction > 0 ? 0 : bytes.length;
  if (from < 0) from += bytes.length;
  from = Math.min(from, bytes.length);

  if (typeof value === "number") {
    if (direction > 0) return Uint8Array.prototype.indexOf.call(bytes, value & 0xff, Math.max(from, 0));
    return from < 0 ? -1 : Uint8Array.prototype.lastIndexOf.call(bytes, value & 0xff, from);
  }
  const codec = codecOf(encoding);
  const needle = typeof value === "string" ? codec.toBytes(value) : value;
  if (!(needle instanceof Uint8Array)) throw invalidType("value", "a number, a string or a Uint8Array", value);
  if (needle.length === 0) return Math.max(from, 0);
  if (from < 0 && direction < 0) return -1;
  return findBytes(bytes, needle, Math.max(from, 0), codec.name === "utf16le" ? 2 * direction : direction);
}
