// What the algorithms with pairs of keys share.
import type { Algorithm, KeyData } from "../algorithm.js";
import { fail } from "../arguments.js";
import { firstBits } from "../bytes.js";
import { typeOf } from "../crypto-key.js";
import { AsymmetricKey } from "../keys/asymmetric-key.js";
import { keyFromJwk } from "../keys/jwk.js";
import { agree, type KeyType } from "../keys/key-ops.js";
import { cryptoKey } from "../parameters.js";

export type PairAlgorithm = Algorithm<AsymmetricKey>;

/** Reads any format but "raw". */
export function readKeyData(data: KeyData, type: KeyType, curve?: string): AsymmetricKey {
  const key =
    data.format === "jwk"
      ? keyFromJwk(data.jwk, data.jwk.d !== undefined)
      : AsymmetricKey.read(data.format === "spki" ? "PUBLIC KEY" : "PRIVATE KEY", data.bytes);
  if (key.type !== type || key.curve !== curve) fail("DataError", "The key is of another type, or on another curve");
  return key;
}

export const signing = { usages: ["sign"], publicUsages: ["verify"] } satisfies Partial<PairAlgorithm>;

export const agreeing = {
  usages: ["deriveKey", "deriveBits"],
  publicUsages: [],
  deriveBits: {
    members: { public: cryptoKey },
    run({ public: theirs }, ours, lengthBits) {
      if (typeOf(theirs) !== "public") fail("InvalidAccessError", 'The algorithm\'s "public" must be a public key');
      if (theirs.algorithm.name !== ours.algorithm.name || theirs.algorithm.namedCurve !== ours.algorithm.namedCurve) {
        fail("InvalidAccessError", "The two keys are for different algorithms or curves");
      }
      const secret = agree(ours.material.handle, (theirs.material as AsymmetricKey).handle);
      if (lengthBits === null) return secret;
      if (lengthBits > 8 * secret.length) fail("OperationError", `The shared secret has ${8 * secret.length} bits`);
      return firstBits(secret, lengthBits);
    },
  },
} satisfies Partial<PairAlgorithm>;
