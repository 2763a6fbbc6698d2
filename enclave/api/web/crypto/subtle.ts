/* eslint-disable prefer-rest-params -- Web IDL counts the arguments, and fixes each method's length */
import { defineInterface, expectArguments, expectInternal, internal } from "../webidl.js";
import { HASHES, toBufferSource, toHashName } from "./arguments.js";
import { digest } from "./hash-ops.js";
import { deriveKey, exportKey, generateKey, importKey, unwrapKey, wrapKey } from "./key-methods.js";
import { deriveBits, transform, verify } from "./data-methods.js";

/** Each method does all its work before it returns, so no argument can change under it. */
export class SubtleCrypto {
  constructor(...[key]: unknown[]) {
    expectInternal(key);
  }

  async digest(algorithm: unknown, data: unknown) {
    expectCall(this, arguments, 2);
    const source = toBufferSource(data);
    return digest(HASHES[toHashName(algorithm)], source).buffer;
  }

  async encrypt(algorithm: unknown, key: unknown, data: unknown) {
    expectCall(this, arguments, 3);
    return transform("encrypt", algorithm, key, data);
  }

  async decrypt(algorithm: unknown, key: unknown, data: unknown) {
    expectCall(this, arguments, 3);
    return transform("decrypt", algorithm, key, data);
  }

  async sign(algorithm: unknown, key: unknown, data: unknown) {
    expectCall(this, arguments, 3);
    return transform("sign", algorithm, key, data);
  }

  async verify(algorithm: unknown, key: unknown, signature: unknown, data: unknown) {
    expectCall(this, arguments, 4);
    return verify(algorithm, key, signature, data);
  }

  async deriveBits(algorithm: unknown, baseKey: unknown, length: unknown = null) {
    expectCall(this, arguments, 2);
    return deriveBits(algorithm, baseKey, length);
  }

  async deriveKey(algorithm: unknown, baseKey: unknown, keyType: unknown, extractable: unknown, usages: unknown) {
    expectCall(this, arguments, 5);
    return deriveKey(algorithm, baseKey, keyType, extractable, usages);
  }

  async generateKey(algorithm: unknown, extractable: unknown, usages: unknown) {
    expectCall(this, arguments, 3);
    return generateKey(algorithm, extractable, usages);
  }

  async importKey(format: unknown, data: unknown, algorithm: unknown, extractable: unknown, usages: unknown) {
    expectCall(this, arguments, 5);
    return importKey(format, data, algorithm, extractable, usages);
  }

  async exportKey(format: unknown, key: unknown) {
    expectCall(this, arguments, 2);
    return exportKey(format, key);
  }

  async wrapKey(format: unknown, key: unknown, wrappingKey: unknown, algorithm: unknown) {
    expectCall(this, arguments, 4);
    return wrapKey(format, key, wrappingKey, algorithm);
  }

  async unwrapKey(
    format: unknown,
    wrapped: unknown,
    unwrappingKey: unknown,
    algorithm: unknown,
    keyType: unknown,
    extractable: unknown,
    usages: unknown,
  ) {
    expectCall(this, arguments, 7);
    return unwrapKey(format, wrapped, unwrappingKey, algorithm, keyType, extractable, usages);
  }
}
defineInterface(SubtleCrypto);

export const subtle = new SubtleCrypto(internal);

function expectCall(receiver: unknown, given: IArguments, needed: number): void {
  if (receiver !== subtle) throw new TypeError("Illegal invocation");
  expectArguments(given.length, needed);
}
