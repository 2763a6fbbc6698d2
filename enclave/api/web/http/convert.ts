// Web IDL's conversions, as far as blobs, forms and HTTP messages need them.
import { isObject, toDomString } from "../webidl.js";

export function isIterable(value: unknown): value is Iterable<unknown> {
  return isObject(value) && (value as Partial<Iterable<unknown>>)[Symbol.iterator] != null;
}

export function toChoice<Choice extends string>(value: unknown, choices: readonly Choice[], name: string): Choice {
  const text = toDomString(value) as Choice;
  if (!choices.includes(text)) throw new TypeError(`${name} must be one of ${JSON.stringify(choices)}, not "${text}"`);
  return text;
}

/** A view of the same memory, or `undefined` if the value is neither a buffer nor a view. */
export function toBytes(value: unknown): Uint8Array | undefined {
  const isView = ArrayBuffer.isView(value);
  if (!isView && !(value instanceof ArrayBuffer)) return undefined;
  const buffer = isView ? value.buffer : value;
  if (buffer.byteLength === 0) return new Uint8Array(); // It may be detached.
  return isView ? new Uint8Array(buffer, value.byteOffset, value.byteLength) : new Uint8Array(buffer);
}
