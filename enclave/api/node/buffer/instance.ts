// What a Buffer has beyond a Uint8Array.
import { inspectCustom } from "../define.js";
import { codedError, expectInteger, expectString, invalidType, invalidValue, outOfRange } from "../errors.js";
import { codecOf, writeText } from "./codecs.js";
import { addNumberMethods, type NumberMethods } from "./numbers.js";
import { compareBytes, search } from "./search.js";

export const settings = { INSPECT_MAX_BYTES: 50 };

const Base = Uint8Array as unknown as new (
  source: number | ArrayLike<number> | ArrayBufferLike,
  byteOffset?: number,
  length?: number,
) => Uint8Array<ArrayBuffer> & NumberMethods;

export function expectBytes(value: unknown, name: string): asserts value is Uint8Array {
  if (!(value instanceof Uint8Array)) throw invalidType(name, "an instance of Buffer or Uint8Array", value);
}

const toInteger = (value: unknown) => Math.trunc(Number(value)) || 0;

/** Packages call these methods on plain Uint8Arrays too, so none calls another through `this`. */
function part(bytes: Uint8Array, start: number, end: number): Uint8Array {
  if (start === 0 && end >= bytes.length) return bytes;
  const from = Math.min(start, bytes.length);
  return new Uint8Array(bytes.buffer, bytes.byteOffset + from, Math.max(0, Math.min(end, bytes.length) - from));
}

function swap<Bytes extends Uint8Array>(bytes: Bytes, size: number): Bytes {
  if (bytes.length % size !== 0) {
    throw codedError(RangeError, "ERR_INVALID_BUFFER_SIZE", `Buffer size must be a multiple of ${size * 8}-bits`);
  }
  for (let start = 0; start < bytes.length; start += size) {
    for (let low = start, high = start + size - 1; low < high; low++, high--) {
      [bytes[low], bytes[high]] = [bytes[high] ?? 0, bytes[low] ?? 0];
    }
  }
  return bytes;
}

export class Buffer extends Base {
  override toString(encoding?: string, start?: number, end?: number): string {
    const bytes = part(this, Math.max(0, toInteger(start)), end === undefined ? this.length : toInteger(end));
    return bytes.length === 0 ? "" : codecOf(encoding).toText(bytes);
  }

  toJSON(): { type: "Buffer"; data: number[] } {
    return { type: "Buffer", data: Array.from(this) };
  }

  write(text: string, offset?: number | string, length?: number | string, encoding?: string): number {
    if (typeof offset === "string" && length === undefined) [offset, encoding] = [0, offset];
    if (typeof length === "string") [length, encoding] = [undefined, length];
    if (offset === undefined) [offset, length, encoding] = [0, undefined, undefined];
    expectInteger(offset, "offset", 0, this.length);
    if (length !== undefined) expectInteger(length, "length", 0, this.length);
    const codec = codecOf(encoding ? encoding : undefined);
    expectString(text, "string");
    return writeText(part(this, offset, offset + (length ?? this.length)), text, codec);
  }

  override subarray(start?: number, end?: number): Buffer {
    return super.subarray(start, end) as Buffer;
  }

  /** Unlike a Uint8Array's, it shares the memory. */
  override slice(start?: number, end?: number): Buffer {
    return super.subarray(start, end) as Buffer;
  }

  copy(target: Uint8Array, targetStart?: number, sourceStart?: number, sourceEnd?: number): number {
    expectBytes(target, "target");
    const [at, start] = [toInteger(targetStart), toInteger(sourceStart)];
    const end = sourceEnd === undefined ? this.length : toInteger(sourceEnd);
    if (at < 0) throw outOfRange("targetStart", ">= 0", at);
    if (start < 0 || start > this.length) throw outOfRange("sourceStart", `>= 0 && <= ${this.length}`, start);
    if (end < 0) throw outOfRange("sourceEnd", ">= 0", end);
    if (at >= target.length) return 0;
    const bytes = part(this, start, Math.min(end, start + target.length - at));
    target.set(bytes, at);
    return bytes.length;
  }

  override fill(value: unknown, offset?: number | string, end?: number | string, encoding?: string): this {
    if (typeof value === "string" && typeof offset === "string") [offset, encoding] = [undefined, offset];
    if (typeof value === "string" && typeof end === "string") [end, encoding] = [undefined, end];
    const pattern = typeof value === "string" ? codecOf(encoding ? encoding : undefined).toBytes(value) : value;
    if (offset === undefined) [offset, end] = [0, undefined];
    end ??= this.length;
    expectInteger(offset, "offset");
    expectInteger(end, "end", 0, this.length);
    if (offset >= end) return this;
    if (value === "" || !ArrayBuffer.isView(pattern)) return super.fill(Number(value), offset, end);

    if (pattern.byteLength === 0) throw invalidValue("value", value);
    const length = Math.min(pattern.byteLength, end - offset);
    this.set(new Uint8Array(pattern.buffer, pattern.byteOffset, length), offset);
    for (let done = length; offset + done < end; done *= 2) {
      this.copyWithin(offset + done, offset, Math.min(offset + done, end - done));
    }
    return this;
  }

  equals(other: Uint8Array): boolean {
    expectBytes(other, "otherBuffer");
    return this.length === other.length && compareBytes(this, other) === 0;
  }

  compare(target: Uint8Array, targetStart = 0, targetEnd?: number, sourceStart = 0, sourceEnd = this.length): number {
    expectBytes(target, "target");
    targetEnd ??= target.length;
    expectInteger(targetStart, "targetStart");
    expectInteger(targetEnd, "targetEnd", 0, target.length);
    expectInteger(sourceStart, "sourceStart");
    expectInteger(sourceEnd, "sourceEnd", 0, this.length);
    return compareBytes(part(this, sourceStart, sourceEnd), part(target, targetStart, targetEnd));
  }

  override indexOf(value: unknown, offset?: number | string, encoding?: string): number {
    return search(this, value, offset, encoding, 1);
  }

  override lastIndexOf(value: unknown, offset?: number | string, encoding?: string): number {
    return search(this, value, offset, encoding, -1);
  }

  override includes(value: unknown, offset?: number | string, encoding?: string): boolean {
    return search(this, value, offset, encoding, 1) >= 0;
  }

  swap16(): this {
    return swap(this, 2);
  }

  swap32(): this {
    return swap(this, 4);
  }

  swap64(): this {
    return swap(this, 8);
  }

  inspect(): string {
    const shown = part(this, 0, settings.INSPECT_MAX_BYTES);
    const rest = this.length - shown.length;
    const more = rest > 0 ? ` ... ${rest} more byte${rest > 1 ? "s" : ""}` : "";
    return `<Buffer ${shown.toHex().replace(/..(?!$)/g, "$& ")}${more}>`;
  }
}

const prototype = Buffer.prototype as unknown as Record<PropertyKey, unknown>;
addNumberMethods(prototype);
prototype[inspectCustom] = prototype.inspect;
prototype.toLocaleString = Reflect.get(prototype, "toString");

// Undocumented, but parsers and database drivers call them for speed.
for (const name of ["utf8", "ucs2", "latin1", "ascii", "base64", "base64url", "hex"]) {
  const codec = codecOf(name);
  prototype[`${name}Slice`] = function (this: Uint8Array, start = 0, end = this.length) {
    return codec.toText(part(this, start, end));
  };
  prototype[`${name}Write`] = function (this: Uint8Array, text: string, offset = 0, length = this.length) {
    return writeText(part(this, offset, offset + length), text, codec);
  };
}
