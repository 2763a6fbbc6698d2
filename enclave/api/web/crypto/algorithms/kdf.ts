import type { Algorithm } from "../algorithm.js";
import { fail, HASHES } from "../arguments.js";
import type { Bytes } from "../hash-ops.js";
import { hkdf as runHkdf, pbkdf2 as runPbkdf2 } from "../kdf-ops.js";
import { bytes, hash, required, unsigned, type Members, type Parameters } from "../parameters.js";

export const hkdf = kdf({ hash, info: bytes, salt: bytes }, (parameters, secret, size) =>
  runHkdf(HASHES[parameters.hash], secret, parameters.salt, parameters.info, size),
);

export const pbkdf2 = kdf({ hash, iterations: required(unsigned(32)), salt: bytes }, (parameters, secret, size) =>
  runPbkdf2(HASHES[parameters.hash], secret, parameters.salt, parameters.iterations, size),
);

function kdf(
  members: Members,
  derive: (parameters: Parameters, secret: Bytes, size: number) => Bytes,
): Algorithm<Bytes> {
  return {
    usages: ["deriveKey", "deriveBits"],
    formats: ["raw"],
    keyLength: { run: () => null },
    importKey: { run: ({ name }, data) => ({ algorithm: { name }, material: (data as { bytes: Bytes }).bytes }) },
    deriveBits: {
      members,
      run(parameters, { material }, lengthBits) {
        if (lengthBits === null || lengthBits % 8 !== 0) fail("OperationError", "The length must be a multiple of 8");
        return derive(parameters, material, lengthBits / 8);
      },
    },
  };
}
