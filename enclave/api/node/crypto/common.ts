// The conventions of node:crypto for input, output, failures and callbacks.
import type { Bytes } from "../../web/crypto/hash-ops.js";
import { encodeUtf8 } from "../../web/utf8.js";
import { findCodec } from "../buffer/codecs.js";
import { Buffer } from "../buffer/buffer.js";
import { codedError, expectFunction, invalidType } from "../errors.js";
import { nextTick } from "../process/next-tick.js";

export const MAX_INT32 = 2 ** 31 - 1;

export function isBinary(value: unknown): value is ArrayBufferLike | ArrayBufferView {
  return ArrayBuffer.isView(value) || value instanceof ArrayBuffer || value instanceof SharedArrayBuffer;
}

/** Shares the memory of what is already bytes. */
export function toBytes(value: unknown, name: string, encoding?: unknown): Uint8Array {
  if (typeof value === "string") return ((encoding ? findCodec(encoding)?.toBytes : undefined) ?? encodeUtf8)(value);
  if (!isBinary(value))
    throw invalidType(name, "of type string or an instance of Buffer, TypedArray, or DataView", value);
  return ArrayBuffer.isView(value)
    ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    : new Uint8Array(value);
}

export function toBuffer(bytes: Bytes): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** A Buffer, unless the encoding is known. */
export function toOutput(bytes: Bytes, encoding?: unknown): Buffer | string {
  // The usual ways to take a digest need nothing of node:buffer.
  if (encoding === "hex") return bytes.toHex();
  if (encoding === "base64") return bytes.toBase64();
  return (encoding ? findCodec(encoding)?.toText(bytes) : undefined) ?? toBuffer(bytes);
}

/** Gives the failure of an op the code that Node has for it. `library` is the part of OpenSSL that the code names. */
export function withCodes<T>(action: () => T, library = ""): T {
  try {
    return action();
  } catch (thrown) {
    const { name, message, code } = thrown as Error & { code?: string };
    if (code !== undefined) throw thrown;
    if (name === "MissingPassphraseError") throw codedError(TypeError, "ERR_MISSING_PASSPHRASE", message);
    if (name === "NotSupportedError") throw codedError(Error, "ERR_CRYPTO_UNSUPPORTED_OPERATION", message);
    if (name === "RangeError") throw codedError(RangeError, "ERR_OUT_OF_RANGE", message);
    const reason = message.toUpperCase().replace(/\W+/g, "_");
    throw Object.assign(codedError(Error, `ERR_OSSL_${library}${reason}`, message), { reason: message });
  }
}

/** Works now, as there is no other thread to do it on, and calls back later with the result or the failure. */
export function callBack(callback: unknown, work: () => unknown[]): void {
  expectFunction(callback, "callback");
  try {
    nextTick(callback, null, ...work());
  } catch (error) {
    nextTick(callback, error);
  }
}
