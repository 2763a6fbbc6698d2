import { HASHES, type HashName } from "../arguments.js";
import type { Key } from "../crypto-key.js";
import { digest } from "../hash-ops.js";
import { AsymmetricKey } from "../keys/asymmetric-key.js";
import { generateKey, RSA_PADDING, rsaDecrypt, rsaEncrypt, type RsaOp } from "../keys/key-ops.js";
import { signHashed, verifyHashed } from "../keys/signatures.js";
import { bigInteger, bytes, hash, optional, required, unsigned, type Members, type Parameters } from "../parameters.js";
import { readKeyData, signing, type PairAlgorithm } from "./pairs.js";

export const rsaPkcs1 = signatures("RS", RSA_PADDING.pkcs1, {});
export const rsaPss = signatures("PS", RSA_PADDING.pss, { saltLength: required(unsigned(32)) });

export const rsaOaep: PairAlgorithm = {
  ...keys((hashBits) => (hashBits === "1" ? "RSA-OAEP" : `RSA-OAEP-${hashBits}`)),
  usages: ["decrypt", "unwrapKey"],
  publicUsages: ["encrypt", "wrapKey"],
  encrypt: oaep(rsaEncrypt),
  decrypt: oaep(rsaDecrypt),
};

function oaep(apply: RsaOp): PairAlgorithm["encrypt"] {
  return {
    members: { label: optional(bytes) },
    run: ({ label }, key, data) => apply(key.material.handle, data, RSA_PADDING.oaep, hashOf(key), label),
  };
}

function signatures(jwkPrefix: string, padding: number, members: Members): PairAlgorithm {
  const scheme = ({ saltLength }: Parameters, key: Key) => ({ hash: hashOf(key), padding, saltBytes: saltLength });
  return {
    ...keys((hashBits) => jwkPrefix + hashBits),
    ...signing,
    sign: {
      members,
      run: (parameters, key, data) => signHashed(key.material, digest(hashOf(key), data), scheme(parameters, key)),
    },
    verify: {
      members,
      run: (parameters, key, data, signature) =>
        verifyHashed(key.material, digest(hashOf(key), data), signature, scheme(parameters, key)),
    },
  };
}

function keys(jwkAlgorithm: (hashBits: string) => string): Omit<PairAlgorithm, "usages"> {
  return {
    formats: ["spki", "pkcs8", "jwk"],
    jwkAlgorithms: (key) => [jwkAlgorithm(hashOf(key).slice(3))],
    importKey: { members: { hash }, run: (parameters, data) => toKey(parameters, readKeyData(data, "RSA")) },
    generateKey: {
      members: { modulusLength: required(unsigned(32)), publicExponent: bigInteger, hash },
      run: (parameters) =>
        toKey(
          parameters,
          new AsymmetricKey(generateKey("RSA", parameters.modulusLength, parameters.publicExponent), true),
        ),
    },
  };
}

function toKey(parameters: Parameters, material: AsymmetricKey): Key<AsymmetricKey> {
  const size = { modulusLength: material.bits, publicExponent: material.publicExponent() };
  return { algorithm: { name: parameters.name, ...size, hash: { name: parameters.hash } }, material };
}

function hashOf({ algorithm }: Key): string {
  return HASHES[algorithm.hash?.name as HashName];
}
