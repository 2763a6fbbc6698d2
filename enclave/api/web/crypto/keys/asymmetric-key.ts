import type { Bytes, ByteSource } from "../hash-ops.js";
import { describeKey, keyParts, readKey, writeKey, type KeyHandle, type KeyType } from "./key-ops.js";

/** OpenSSL's name for each curve that JOSE has one for. */
export const CURVES = new Map([
  ["P-256", "prime256v1"],
  ["P-384", "secp384r1"],
  ["P-521", "secp521r1"],
  ["secp256k1", "secp256k1"],
]);

const STRUCTURES = {
  spki: "SubjectPublicKeyInfo",
  pkcs8: "PrivateKeyInfo",
  pkcs1: "type-specific",
  sec1: "type-specific",
};
export type Structure = keyof typeof STRUCTURES;

/** What a CryptoKey or a KeyObject holds. A public key may share its handle with the private one. */
export class AsymmetricKey {
  readonly type: KeyType;
  readonly bits: number;
  readonly curve?: string;
  /** What a key of type RSA-PSS is bound to, if anything. */
  readonly pss?: { digest: string; maskDigest: string; saltBytes: number };

  constructor(
    readonly handle: KeyHandle,
    readonly isPrivate: boolean,
  ) {
    const [type, bits, curve, digest = "sha1", maskDigest = "sha1", saltBytes] = describeKey(handle);
    this.type = type;
    this.bits = bits;
    this.curve = curve;
    if (saltBytes !== undefined) this.pss = { digest, maskDigest, saltBytes };
  }

  /** `label` is the name that PEM has for the structure. */
  static read(label: string, der: ByteSource, passphrase?: ByteSource): AsymmetricKey {
    return new AsymmetricKey(readKey(label, der, passphrase), label.endsWith("PRIVATE KEY"));
  }

  write(structure: Structure, format: "PEM" | "DER", cipher?: string, passphrase?: ByteSource): Bytes {
    return writeKey(this.handle, this.isPrivate, STRUCTURES[structure], format, cipher, passphrase);
  }

  toPublic(): AsymmetricKey {
    return this.isPrivate ? new AsymmetricKey(this.handle, false) : this;
  }

  /** Of a key on a curve. A point is uncompressed. */
  publicBytes(): Bytes {
    return keyParts(this.handle, false)[0];
  }

  /** Of an RSA key. */
  publicExponent(): Bytes {
    return keyParts(this.handle, false)[1];
  }
}
