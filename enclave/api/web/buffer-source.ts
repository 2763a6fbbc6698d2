import { toBytes } from "./http/convert.js";

/** A view of the memory of any buffer or view, shared or not. */
export function expectBytes(value: unknown): Uint8Array {
  const bytes = value instanceof SharedArrayBuffer ? new Uint8Array(value) : toBytes(value);
  if (!bytes) throw new TypeError("Expected an ArrayBuffer, or a view of one such as a Uint8Array");
  return bytes;
}
