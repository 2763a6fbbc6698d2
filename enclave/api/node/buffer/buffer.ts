// The Buffer constructor. There is no pool: each Buffer has memory of its own, which starts as zeros.
import { asPlainConstructor } from "../define.js";
import { expectInteger, expectNumber, invalidType, outOfRange } from "../errors.js";
import { codecOf, findCodec } from "./codecs.js";
import { Buffer as Instance, expectBytes } from "./instance.js";
import { outOfBounds } from "./numbers.js";
import { compareBytes } from "./search.js";

export const maxLength = Number.MAX_SAFE_INTEGER;

function isArrayBuffer(value: unknown): value is ArrayBufferLike {
  return value instanceof ArrayBuffer || Object.prototype.toString.call(value) === "[object SharedArrayBuffer]";
}

function from(value: unknown, encodingOrOffset?: unknown, length?: unknown): Buffer {
  if (typeof value === "string") {
    const encoding = typeof encodingOrOffset === "string" && encodingOrOffset !== "" ? encodingOrOffset : undefined;
    const bytes = codecOf(encoding).toBytes(value);
    return new Instance(bytes.buffer, 0, bytes.length);
  }
  if (value instanceof Uint8Array) return new Instance(value);
  if (isArrayBuffer(value)) return viewOf(value, Number(encodingOrOffset) || 0, length);
  if (typeof value === "object" && value !== null) {
    const object = value as Partial<Record<"length" | "type" | "data", unknown>> & {
      valueOf?: () => unknown;
      [Symbol.toPrimitive]?: (hint: string) => unknown;
    };
    const inner = object.valueOf?.();
    if (inner && inner !== value && ["string", "object"].includes(typeof inner))
      return from(inner, encodingOrOffset, length);
    if (typeof object.length === "number" && object.length > 0) {
      const copy = new Instance(object.length);
      copy.set(value as ArrayLike<number>);
      return copy;
    }
    if (object.length !== undefined || value instanceof DataView) return new Instance(0);
    if (object.type === "Buffer" && Array.isArray(object.data)) return new Instance(object.data as number[]);
    const primitive = object[Symbol.toPrimitive]?.("string");
    if (typeof primitive === "string") return from(primitive, encodingOrOffset);
  }
  throw invalidType("value", "a string, a Buffer, an ArrayBuffer, an Array or an array-like object", value);
}

function viewOf(memory: ArrayBufferLike, offset: number, length: unknown): Buffer {
  if (offset > memory.byteLength) throw outOfBounds('"offset" is outside of buffer bounds');
  if (length === undefined) return new Instance(memory, offset);
  const size = Math.max(Number(length) || 0, 0);
  if (offset + size > memory.byteLength) throw outOfBounds('"length" is outside of buffer bounds');
  return new Instance(memory, offset, size);
}

function allocUnsafe(size: number): Buffer {
  expectNumber(size, "size");
  if (!(size >= 0 && size <= maxLength)) throw outOfRange("size", `>= 0 && <= ${maxLength}`, size);
  return new Instance(size);
}

function alloc(size: number, fill?: unknown, encoding?: string): Buffer {
  const buffer = allocUnsafe(size);
  return fill === undefined || fill === 0 || size === 0 ? buffer : buffer.fill(fill, 0, buffer.length, encoding);
}

function concat(list: Uint8Array[], totalLength?: number): Buffer {
  if (!Array.isArray(list)) throw invalidType("list", "an instance of Array", list);
  if (list.length === 0) return new Instance(0);
  let sum = 0;
  for (const bytes of list) {
    expectBytes(bytes, "list item");
    sum += bytes.length;
  }
  if (totalLength !== undefined) expectInteger(totalLength, "length");
  const joined = new Instance(totalLength ?? sum);
  let offset = 0;
  for (const bytes of list) {
    const length = Math.min(bytes.length, joined.length - offset);
    joined.set(length === bytes.length ? bytes : bytes.subarray(0, length), offset);
    offset += length;
  }
  return joined;
}

function copyBytesFrom(view: Uint8Array, offset = 0, length?: number): Buffer {
  if (!ArrayBuffer.isView(view) || view instanceof DataView) throw invalidType("view", "a TypedArray", view);
  expectInteger(offset, "offset");
  if (length !== undefined) expectInteger(length, "length");
  const part = view.subarray(offset, offset + (length ?? view.length));
  return new Instance(new Uint8Array(part.buffer, part.byteOffset, part.byteLength));
}

function byteLength(value: string | ArrayBufferView | ArrayBufferLike, encoding?: string): number {
  if (typeof value === "string") return (findCodec(encoding ?? "utf8") ?? codecOf("utf8")).byteLength(value);
  if (ArrayBuffer.isView(value) || isArrayBuffer(value)) return value.byteLength;
  throw invalidType("string", "a string, a Buffer or an ArrayBuffer", value);
}

function compare(a: Uint8Array, b: Uint8Array): number {
  expectBytes(a, "buf1");
  expectBytes(b, "buf2");
  return compareBytes(a, b);
}

function construct(value: unknown, encodingOrOffset?: unknown, length?: unknown): Buffer {
  if (typeof value !== "number") return from(value, encodingOrOffset, length);
  if (typeof encodingOrOffset === "string") throw invalidType("string", "of type string", value);
  return allocUnsafe(value);
}

export type Buffer = Instance;
export const Buffer = Object.assign(asPlainConstructor(Instance, construct), {
  poolSize: 8192,
  from,
  of: (...bytes: number[]): Buffer => new Instance(bytes),
  alloc,
  allocUnsafe,
  allocUnsafeSlow: allocUnsafe,
  concat,
  copyBytesFrom,
  byteLength,
  compare,
  isBuffer: (value: unknown): value is Buffer => value instanceof Instance,
  isEncoding: (encoding: unknown): boolean => typeof encoding === "string" && findCodec(encoding) !== undefined,
});
Object.defineProperty(Buffer, Symbol.species, { value: Instance, configurable: true });
