// Keys that are the same in Node and in an isolate.
import { createECDH, createPrivateKey, type KeyObject } from "node:crypto";
import type { Random } from "../../support/random.js";

/** The suite sets this before the probes run: no seed can make an RSA key quickly. */
declare const TEST_RSA_KEYS: { rsa: string; pss: string };

export const CURVES = { "P-256": ["prime256v1", 32], "P-384": ["secp384r1", 48], "P-521": ["secp521r1", 66] } as const;
export type Curve = keyof typeof CURVES;
export const pickCurve = (random: Random) => random.pick(Object.keys(CURVES)) as Curve;

export const rsaKey = () => createPrivateKey(TEST_RSA_KEYS.rsa);
export const pssKey = () => createPrivateKey(TEST_RSA_KEYS.pss);

export function ecKey(random: Random, crv = pickCurve(random)): KeyObject {
  const [name, size] = CURVES[crv];
  const scalar = Buffer.from([0, ...random.bytes(size - 1)]);
  const ecdh = createECDH(name);
  ecdh.setPrivateKey(scalar);
  const point = ecdh.getPublicKey();
  const [d, x, y] = [scalar, point.subarray(1, 1 + size), point.subarray(1 + size)].map((part) =>
    part.toString("base64url"),
  );
  return createPrivateKey({ format: "jwk", key: { kty: "EC", crv, d, x, y } });
}

export function key25519(random: Random, type: "Ed25519" | "X25519"): KeyObject {
  const header = Buffer.from(`302e020100300506032b65${type === "Ed25519" ? "70" : "6e"}04220420`, "hex");
  return createPrivateKey({ format: "der", type: "pkcs8", key: Buffer.concat([header, random.bytes(32)]) });
}

export function damaged(random: Random, bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const copy = Uint8Array.from(bytes);
  copy[random.int(0, copy.length - 1)] ^= 1 << random.int(0, 7);
  return copy;
}
