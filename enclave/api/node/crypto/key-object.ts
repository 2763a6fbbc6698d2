import { toBigInt } from "../../web/crypto/bytes.js";
import { isCryptoKey, stateOf, type Key } from "../../web/crypto/crypto-key.js";
import { secretsEqual, type Bytes } from "../../web/crypto/hash-ops.js";
import { importKey } from "../../web/crypto/key-methods.js";
import type { AsymmetricKey } from "../../web/crypto/keys/asymmetric-key.js";
import { keyToJwk } from "../../web/crypto/keys/jwk.js";
import { cloneSelf, isObject } from "../../web/webidl.js";
import { codedError, invalidType, invalidValue } from "../errors.js";
import { toBuffer, toBytes } from "./common.js";
import { findDigest } from "./digest-names.js";
import { exportAsymmetric, type KeyEncoding } from "./key-export.js";

type Material = Key["material"];
const internal = Symbol("internal");
let readMaterial: (value: unknown) => Material | undefined;

export class KeyObject {
  readonly #material: Material;

  constructor(token: unknown, material: Material) {
    if (token !== internal) throw invalidValue("type", token);
    this.#material = material;
  }

  static from(key: unknown): KeyObject {
    if (!isCryptoKey(key)) throw invalidType("key", "an instance of CryptoKey", key);
    return toKeyObject(stateOf(key).material);
  }

  get type(): "secret" | "public" | "private" {
    return ArrayBuffer.isView(this.#material) ? "secret" : this.#material.isPrivate ? "private" : "public";
  }

  get symmetricKeySize(): number | undefined {
    return ArrayBuffer.isView(this.#material) ? this.#material.length : undefined;
  }

  get asymmetricKeyType(): string | undefined {
    return ArrayBuffer.isView(this.#material) ? undefined : this.#material.type.toLowerCase();
  }

  get asymmetricKeyDetails(): object | undefined {
    const key = this.#material;
    if (ArrayBuffer.isView(key)) return undefined;
    if (!key.type.startsWith("RSA")) return key.curve === undefined ? {} : { namedCurve: key.curve };
    const pss = key.pss && {
      hashAlgorithm: findDigest(key.pss.digest),
      mgf1HashAlgorithm: findDigest(key.pss.maskDigest),
      saltLength: key.pss.saltBytes,
    };
    return { modulusLength: key.bits, publicExponent: toBigInt(key.publicExponent()), ...pss };
  }

  export(options?: KeyEncoding) {
    const key = this.#material;
    if (!ArrayBuffer.isView(key)) return exportAsymmetric(key, options);
    if (options?.format === "jwk") return keyToJwk(key);
    if ((options?.format ?? "buffer") !== "buffer") throw invalidValue("options.format", options?.format);
    return toBuffer(key.slice());
  }

  equals(other: unknown): boolean {
    const theirs = readMaterial(other);
    if (!theirs) throw invalidType("otherKeyObject", "an instance of KeyObject", other);
    return this.type === (other as KeyObject).type && secretsEqual(serialize(this.#material), serialize(theirs));
  }

  toCryptoKey(algorithm: unknown, extractable: unknown, usages: unknown) {
    const format = { secret: "raw", public: "spki", private: "pkcs8" }[this.type];
    return importKey(format, serialize(this.#material), algorithm, extractable, usages);
  }

  [cloneSelf](): KeyObject {
    return toKeyObject(this.#material);
  }

  static {
    readMaterial = (value) => (isObject(value) && #material in value ? value.#material : undefined);
    Object.defineProperty(this.prototype, Symbol.toStringTag, { value: "KeyObject", configurable: true });
  }
}

function serialize(key: Material): Bytes {
  return ArrayBuffer.isView(key) ? key : key.write(key.isPrivate ? "pkcs8" : "spki", "DER");
}

export function toKeyObject(material: Bytes | AsymmetricKey): KeyObject {
  return new KeyObject(internal, material);
}

/** What a KeyObject or a CryptoKey holds. */
export function materialOf(value: unknown): Material | undefined {
  return readMaterial(value) ?? (isObject(value) && isCryptoKey(value) ? stateOf(value).material : undefined);
}

export function secretOf(key: unknown, name: string): Bytes {
  const material = materialOf(key);
  if (!material)
    throw invalidType(name, "of type string or an instance of Buffer, TypedArray, DataView or KeyObject", key);
  if (!ArrayBuffer.isView(material)) throw wrongKeyType(material, "secret");
  return material;
}

export function wrongKeyType(material: Material, expected: string): Error {
  const message = `Invalid key object type ${toKeyObject(material).type}, expected ${expected}.`;
  return codedError(TypeError, "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE", message);
}

export function createSecretKey(key: unknown, encoding?: string): KeyObject {
  return toKeyObject(toBytes(key, "key", encoding).slice());
}
