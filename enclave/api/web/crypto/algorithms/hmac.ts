import type { Algorithm } from "../algorithm.js";
import { fail, HASHES, type HashName } from "../arguments.js";
import { firstBits } from "../bytes.js";
import type { Key } from "../crypto-key.js";
import { hmacFinish, hmacStart, hmacUpdate, secretsEqual, type Bytes, type ByteSource } from "../hash-ops.js";
import { secretFromJwk } from "../keys/jwk.js";
import { hash, optional, unsigned, type Parameters } from "../parameters.js";
import { randomBytes } from "../random.js";

const BLOCK_BITS = { "SHA-1": 512, "SHA-256": 512, "SHA-384": 1024, "SHA-512": 1024 };
const members = { hash, length: optional(unsigned(32)) };

export const hmac: Algorithm<Bytes> = {
  usages: ["sign", "verify"],
  formats: ["raw", "jwk"],
  jwkAlgorithms: ({ algorithm }) => [`HS${algorithm.hash?.name.slice(4)}`],
  sign: { run: (_, key, data) => authenticate(key, data) },
  verify: { run: (_, key, data, signature) => secretsEqual(authenticate(key, data), signature) },
  keyLength: { members, run: lengthOf },
  generateKey: {
    members,
    run: (parameters) => toKey(parameters, randomBytes(Math.ceil(lengthOf(parameters) / 8)), lengthOf(parameters)),
  },
  importKey: {
    members,
    run(parameters, data) {
      const material = data.format === "jwk" ? secretFromJwk(data.jwk) : data.bytes;
      const { length = 8 * material.length } = parameters;
      if (length === 0) fail("DataError", "An HMAC key cannot be empty");
      if (Math.ceil(length / 8) !== material.length) fail("DataError", "The key is not of the given length");
      return toKey(parameters, material, length);
    },
  },
};

function lengthOf(parameters: Parameters): number {
  if (parameters.length === 0) throw new TypeError("An HMAC key cannot be empty");
  return parameters.length ?? BLOCK_BITS[parameters.hash];
}

function toKey(parameters: Parameters, bytes: Bytes, length: number): Key<Bytes> {
  return { algorithm: { name: "HMAC", hash: { name: parameters.hash }, length }, material: firstBits(bytes, length) };
}

function authenticate({ algorithm, material }: Key<Bytes>, data: ByteSource): Bytes {
  const state = hmacStart(HASHES[algorithm.hash?.name as HashName], material);
  hmacUpdate(state, data);
  return hmacFinish(state);
}
