// The conversions of arguments that `digest` shares with the other methods.
import { DOMException } from "../dom-exception.js";
import { isObject, toDomString } from "../webidl.js";
import type { Bytes, ByteSource } from "./hash-ops.js";
import { expectOffered } from "./offered.js";

/** Each hash's name in OpenSSL. */
export const HASHES = { "SHA-1": "sha1", "SHA-256": "sha256", "SHA-384": "sha384", "SHA-512": "sha512" } as const;
export type HashName = keyof typeof HASHES;

export function fail(name: `${string}Error`, message: string): never {
  throw new DOMException(message, name);
}

export function isBufferSource(value: unknown): value is ByteSource {
  return (ArrayBuffer.isView(value) ? value.buffer : value) instanceof ArrayBuffer;
}

export function toBufferSource(value: unknown): ByteSource {
  if (!isBufferSource(value)) throw new TypeError("Expected an ArrayBuffer, a typed array or a DataView");
  return value;
}

/** A detached buffer counts as empty. */
export function copyBytes(source: ByteSource): Bytes {
  const buffer = ArrayBuffer.isView(source) ? source.buffer : source;
  if (buffer.byteLength === 0) return new Uint8Array(0);
  return new Uint8Array(buffer, ArrayBuffer.isView(source) ? source.byteOffset : 0, source.byteLength).slice();
}

/** The one of `names` that an algorithm's identifier stands for, whatever its case. */
export function findName<Name extends string>(algorithm: unknown, names: Name[]): Name {
  const given = isObject(algorithm) ? (algorithm as { name?: unknown }).name : toDomString(algorithm);
  if (given === undefined) throw new TypeError("The algorithm has no name");
  const name = toDomString(given);
  // Only ASCII is folded: the Kelvin sign is no "K".
  const wanted = name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  const found = names.find((known) => known.toLowerCase() === wanted);
  if (found === undefined) fail("NotSupportedError", `"${name}" is not offered`);
  expectOffered(found);
  return found;
}

export function toHashName(algorithm: unknown): HashName {
  return findName(algorithm, Object.keys(HASHES) as HashName[]);
}
