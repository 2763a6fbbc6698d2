import type { Algorithm } from "../algorithm.js";
import { copyBytes, fail } from "../arguments.js";
import { concat, fromBigInt, toBigInt } from "../bytes.js";
import { cipherAuthenticate, cipherFinish, cipherStart, cipherUpdate, type CipherHandle } from "../cipher-ops.js";
import type { Key } from "../crypto-key.js";
import type { Bytes, ByteSource } from "../hash-ops.js";
import { secretFromJwk } from "../keys/jwk.js";
import { bytes, optional, required, unsigned, type Members, type Parameters } from "../parameters.js";
import { randomBytes } from "../random.js";

type Run = (encrypts: boolean, parameters: Parameters, key: Key<Bytes>, data: ByteSource) => Bytes;

const KEY_BITS = [128, 192, 256];
const TAG_BITS = [32, 64, 96, 104, 112, 120, 128];

export const aesCbc = cipher("CBC", { iv: bytes }, (encrypts, { iv }, key, data) =>
  runWhole(start("cbc", encrypts, key, iv), data),
);

export const aesCtr = cipher(
  "CTR",
  { counter: bytes, length: required(unsigned(8)) },
  (_, { counter, length = 0 }, key, data) => {
    if (counter.length !== 16) fail("OperationError", "The counter must have 16 bytes");
    if (length === 0 || length > 128) fail("OperationError", "The counter's length must be from 1 to 128 bits");
    const size = BigInt(data.byteLength);
    const period = 1n << BigInt(length);
    if (size > 16n * period) fail("OperationError", "The counter would repeat");
    const first = toBigInt(counter);
    const room = 16n * (period - (first % period));
    if (size <= room) return cipherUpdate(start("ctr", true, key, counter), data);
    // OpenSSL would carry into the nonce.
    const all = copyBytes(data);
    return concat(
      cipherUpdate(start("ctr", true, key, counter), all.subarray(0, Number(room))),
      cipherUpdate(start("ctr", true, key, fromBigInt(first - (first % period), 16)), all.subarray(Number(room))),
    );
  },
);

const gcmMembers = { additionalData: optional(bytes), iv: bytes, tagLength: optional(unsigned(8)) };

export const aesGcm = cipher("GCM", gcmMembers, (encrypts, { additionalData, iv, tagLength = 128 }, key, data) => {
  if (!TAG_BITS.includes(tagLength)) fail("OperationError", `The tag's length must be one of ${TAG_BITS.join(", ")}`);
  const tagBytes = tagLength / 8;
  const gcm = start("gcm", encrypts, key, iv);
  if (additionalData) cipherAuthenticate(gcm, additionalData);
  if (encrypts) return concat(cipherUpdate(gcm, data), (cipherFinish(gcm)[1] as Bytes).subarray(0, tagBytes));
  const sealed = copyBytes(data);
  if (sealed.length < tagBytes) fail("OperationError", "The data is shorter than its tag");
  const plaintext = cipherUpdate(gcm, sealed.subarray(0, -tagBytes));
  cipherFinish(gcm, sealed.subarray(-tagBytes));
  return plaintext;
});

export const aesKw: Algorithm<Bytes> = {
  ...keys("KW"),
  usages: ["wrapKey", "unwrapKey"],
  wrapKey: { run: (_, key, data) => wrap(true, key, data) },
  unwrapKey: { run: (_, key, data) => wrap(false, key, data) },
};

function wrap(encrypts: boolean, key: Key<Bytes>, data: ByteSource): Bytes {
  if (data.byteLength < 16 || data.byteLength % 8 !== 0)
    fail("OperationError", "AES-KW takes two or more blocks of 8 bytes");
  // The initial value of RFC 3394.
  return runWhole(start("wrap", encrypts, key, new Uint8Array(8).fill(0xa6)), data);
}

function start(mode: string, encrypts: boolean, { material }: Key<Bytes>, iv: Bytes): CipherHandle {
  return cipherStart(`aes-${8 * material.length}-${mode}`, encrypts, material, iv);
}

function runWhole(started: CipherHandle, data: ByteSource): Bytes {
  return concat(cipherUpdate(started, data), cipherFinish(started)[0]);
}

function cipher(mode: string, members: Members, run: Run): Algorithm<Bytes> {
  return {
    ...keys(mode),
    usages: ["encrypt", "decrypt", "wrapKey", "unwrapKey"],
    encrypt: { members, run: (...inputs) => run(true, ...inputs) },
    decrypt: { members, run: (...inputs) => run(false, ...inputs) },
  };
}

function keys(mode: string): Omit<Algorithm<Bytes>, "usages"> {
  const members = { length: required(unsigned(16)) };
  const checked = (bits: number, error: `${string}Error`) =>
    KEY_BITS.includes(bits) ? bits : fail(error, "An AES key has 128, 192 or 256 bits");
  const lengthOf = ({ length = 0 }: Parameters) => checked(length, "OperationError");
  const toKey = ({ name }: Parameters, material: Bytes) => ({
    algorithm: { name, length: checked(8 * material.length, "DataError") },
    material,
  });
  return {
    formats: ["raw", "jwk"],
    jwkAlgorithms: ({ algorithm }) => [`A${algorithm.length}${mode}`],
    keyLength: { members, run: lengthOf },
    generateKey: { members, run: (parameters) => toKey(parameters, randomBytes(lengthOf(parameters) / 8)) },
    importKey: {
      run: (parameters, data) => toKey(parameters, data.format === "jwk" ? secretFromJwk(data.jwk) : data.bytes),
    },
  };
}
