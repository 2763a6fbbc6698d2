import { op } from "../../core/ops.js";
import type { Bytes, ByteSource } from "./hash-ops.js";

export const fillRandom = op<(target: ByteSource) => void>("fillRandom");

export function randomBytes(size: number): Bytes {
  const bytes = new Uint8Array(size);
  fillRandom(bytes);
  return bytes;
}

/** Version 4 (RFC 9562). */
export function randomUUID(): string {
  const bytes = randomBytes(16);
  bytes[6] = ((bytes[6] ?? 0) & 0x0f) | 0x40;
  bytes[8] = ((bytes[8] ?? 0) & 0x3f) | 0x80;
  const hex = bytes.toHex();
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}
