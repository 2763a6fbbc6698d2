import { DOMException } from "../dom-exception.js";
import { QuotaExceededError } from "../quota-exceeded-error.js";
import { defineInterface, expectInternal, internal } from "../webidl.js";
import { fillRandom, randomUUID } from "./random.js";
import { subtle, type SubtleCrypto } from "./subtle.js";

const MAX_RANDOM_BYTES = 65536;
const typedArrayPrototype = Object.getPrototypeOf(Int8Array.prototype) as object;

export class Crypto {
  constructor(...[key]: unknown[]) {
    expectInternal(key);
  }

  get subtle(): SubtleCrypto {
    expectCrypto(this);
    return subtle;
  }

  getRandomValues<T extends ArrayBufferView>(array: T): T {
    expectCrypto(this);
    if (!ArrayBuffer.isView(array)) throw new TypeError("Expected a typed array");
    const type = Reflect.get(typedArrayPrototype, Symbol.toStringTag, array) as string | undefined;
    if (type === undefined || type.startsWith("Float")) {
      throw new DOMException("Expected a typed array of integers", "TypeMismatchError");
    }
    if (array.byteLength > MAX_RANDOM_BYTES) {
      throw new QuotaExceededError(`Expected at most ${MAX_RANDOM_BYTES} bytes`);
    }
    fillRandom(array);
    return array;
  }

  randomUUID(): string {
    expectCrypto(this);
    return randomUUID();
  }
}
defineInterface(Crypto);

export const crypto = new Crypto(internal);

function expectCrypto(receiver: unknown): void {
  if (receiver !== crypto) throw new TypeError("Illegal invocation");
}
