import type { Bytes } from "./hash-ops.js";

export function concat(...parts: Uint8Array[]): Bytes {
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    if (part.length > 0) whole.set(part, offset); // An empty one may be detached.
    offset += part.length;
  }
  return whole;
}

/** A copy of the first bits, with zeros for the rest of the last byte. */
export function firstBits(bytes: Bytes, bits: number): Bytes {
  const kept = bytes.slice(0, Math.ceil(bits / 8));
  if (bits % 8 !== 0) kept[kept.length - 1] = (kept.at(-1) ?? 0) & (0xff00 >> (bits % 8));
  return kept;
}

/** Big-endian. */
export function toBigInt(bytes: Uint8Array): bigint {
  return BigInt(`0x0${bytes.toHex()}`);
}

export function fromBigInt(value: bigint, size: number): Bytes {
  return Uint8Array.fromHex(value.toString(16).padStart(2 * size, "0"));
}
