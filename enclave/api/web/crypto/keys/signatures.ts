import { toBigInt } from "../bytes.js";
import type { Bytes, ByteSource } from "../hash-ops.js";
import type { AsymmetricKey } from "./asymmetric-key.js";
import { signatureFromPair, signatureToPair, signDigest, verifyDigest, verifyMessage } from "./key-ops.js";

export interface SignatureScheme {
  /** The name of the hash that made the digest. */
  hash: string;
  padding?: number;
  saltBytes?: number;
  /** For ECDSA: r and s side by side, instead of DER. */
  isPair?: boolean;
}

export function signHashed(key: AsymmetricKey, digest: Bytes, scheme: SignatureScheme): Bytes {
  const signature = signDigest(key.handle, scheme.hash, digest, scheme.padding, scheme.saltBytes);
  return scheme.isPair ? signatureToPair(signature, Math.ceil(key.bits / 8)) : signature;
}

export function verifyHashed(
  key: AsymmetricKey,
  digest: Bytes,
  signature: Uint8Array,
  scheme: SignatureScheme,
): boolean {
  if (scheme.isPair) {
    const size = Math.ceil(key.bits / 8);
    if (signature.length !== 2 * size) return false;
    signature = signatureFromPair(signature.subarray(0, size), signature.subarray(size));
  }
  return verifyDigest(key.handle, scheme.hash, digest, scheme.padding, scheme.saltBytes, signature);
}

/** Refuses points of small order, which OpenSSL takes: with one, a signature can hold for many messages. */
export function verifyEdwards(key: AsymmetricKey, message: ByteSource, signature: Uint8Array): boolean {
  if (key.type === "ED25519" && [key.publicBytes(), signature.subarray(0, 32)].some(hasSmallOrder)) return false;
  return verifyMessage(key.handle, message, signature);
}

const FIELD = 2n ** 255n - 19n;
const Y_OF_ORDER_8 = 0x05fc536d880238b13933c6d305acdfd5f098eff289f4c345b027b2c28f95e826n;

function hasSmallOrder(point: Uint8Array): boolean {
  const y = BigInt.asUintN(255, toBigInt(Uint8Array.from(point).reverse())) % FIELD;
  return [0n, 1n, FIELD - 1n, Y_OF_ORDER_8, FIELD - Y_OF_ORDER_8].includes(y);
}
