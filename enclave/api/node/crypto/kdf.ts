import { digestSize } from "../../web/crypto/hash-ops.js";
import { hkdf as runHkdf, pbkdf2 as runPbkdf2, scrypt as runScrypt } from "../../web/crypto/kdf-ops.js";
import { codedError, expectInteger, outOfRange } from "../errors.js";
import { callBack, MAX_INT32, toBuffer, toBytes, withCodes } from "./common.js";
import { digestNamed } from "./digest-names.js";
import { toSecret } from "./hash.js";

type ScryptOptions = Partial<Record<"N" | "r" | "p" | "cost" | "blockSize" | "parallelization" | "maxmem", number>>;

export function pbkdf2Sync(password: unknown, salt: unknown, iterations: unknown, size: unknown, digest: unknown) {
  const name = digestNamed(digest);
  const [secret, saltBytes] = [toBytes(password, "password"), toBytes(salt, "salt")];
  expectInteger(iterations, "iterations", 1, MAX_INT32);
  expectInteger(size, "keylen", 0, MAX_INT32);
  return toBuffer(withCodes(() => runPbkdf2(name, secret, saltBytes, iterations, size)));
}

export function hkdfSync(digest: unknown, key: unknown, salt: unknown, info: unknown, size: unknown): ArrayBuffer {
  const name = digestNamed(digest);
  const [secret, saltBytes, infoBytes] = [toSecret(key, "ikm"), toBytes(salt, "salt"), toBytes(info, "info")];
  expectInteger(size, "length");
  if (infoBytes.length > 1024) throw outOfRange("info", "at most 1024 bytes", infoBytes.length);
  if (size > 255 * digestSize(name)) throw codedError(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
  return withCodes(() => runHkdf(name, secret, saltBytes, infoBytes, size)).buffer;
}

export function scryptSync(password: unknown, salt: unknown, size: unknown, options: ScryptOptions = {}) {
  const [secret, saltBytes] = [toBytes(password, "password"), toBytes(salt, "salt")];
  expectInteger(size, "keylen", 0, MAX_INT32);
  // As in Node, 0 asks for the default.
  const N = options.N || options.cost || 16384;
  const r = options.r || options.blockSize || 8;
  const p = options.p || options.parallelization || 1;
  const maxmem = options.maxmem || 32 << 20;
  for (const [name, value] of Object.entries({ N, r, p, maxmem })) expectInteger(value, name);
  if (N < 2 || !Number.isInteger(Math.log2(N)) || N >= 2 ** (16 * r) || 128 * r * (N + p + 2) > maxmem) {
    const message = "Invalid scrypt params: N must be a power of two, and 128 * N * r below maxmem";
    throw codedError(RangeError, "ERR_CRYPTO_INVALID_SCRYPT_PARAMS", message);
  }
  return toBuffer(withCodes(() => runScrypt(secret, saltBytes, N, r, p, size)));
}

export const pbkdf2 = withCallback(pbkdf2Sync);
export const hkdf = withCallback(hkdfSync);
export const scrypt = withCallback(scryptSync);

/** These fail only for their arguments, and Node throws for those. */
function withCallback<Inputs extends unknown[]>(derive: (...inputs: Inputs) => unknown) {
  return (...inputs: unknown[]): void => {
    const callback = inputs.pop();
    const key = derive(...(inputs as Inputs));
    callBack(callback, () => [key]);
  };
}
