import { fromBigInt } from "../../web/crypto/bytes.js";
import { digestSize } from "../../web/crypto/hash-ops.js";
import { AsymmetricKey } from "../../web/crypto/keys/asymmetric-key.js";
import { generateKey as generateHandle, type KeyHandle, type KeyType } from "../../web/crypto/keys/key-ops.js";
import { randomBytes } from "../../web/crypto/random.js";
import { promisifyCustom } from "../define.js";
import { expectInteger, expectString, invalidValue } from "../errors.js";
import { callBack, MAX_INT32, withCodes } from "./common.js";
import { digestNamed } from "./digest-names.js";
import { curveNamed } from "./ecdh.js";
import { exportAsymmetric, type KeyEncoding } from "./key-export.js";
import { toKeyObject, type KeyObject } from "./key-object.js";

interface PairOptions {
  modulusLength?: number;
  publicExponent?: number;
  hashAlgorithm?: string;
  mgf1HashAlgorithm?: string;
  saltLength?: number;
  namedCurve?: string;
  publicKeyEncoding?: KeyEncoding;
  privateKeyEncoding?: KeyEncoding;
}

export function generateKeySync(type: unknown, options?: { length?: number }): KeyObject {
  const length = options?.length;
  if (type !== "hmac" && type !== "aes") throw invalidValue("type", type, "must be a supported key type");
  if (type === "aes" && ![128, 192, 256].includes(length ?? 0)) throw invalidValue("options.length", length);
  expectInteger(length, "options.length", 8, MAX_INT32);
  return toKeyObject(randomBytes(length >> 3));
}

export function generateKey(type: unknown, options: { length?: number }, callback: unknown): void {
  const key = generateKeySync(type, options);
  callBack(callback, () => [key]);
}

export function generateKeyPairSync(type: unknown, options: PairOptions = {}) {
  return encodePair(prepare(type, options), options);
}

export function generateKeyPair(type: unknown, optionsOrCallback: unknown, callback = optionsOrCallback): void {
  const options = (callback === optionsOrCallback ? {} : (optionsOrCallback ?? {})) as PairOptions;
  const generate = prepare(type, options);
  callBack(callback, () => Object.values(encodePair(generate, options)));
}
Object.defineProperty(generateKeyPair, promisifyCustom, {
  value: async (type: unknown, options?: PairOptions) => generateKeyPairSync(type, options),
});

function encodePair(generate: () => KeyHandle, { publicKeyEncoding, privateKeyEncoding }: PairOptions) {
  const pair = new AsymmetricKey(withCodes(generate), true);
  const encode = (key: AsymmetricKey, encoding?: KeyEncoding) =>
    encoding ? exportAsymmetric(key, encoding) : toKeyObject(key);
  return { publicKey: encode(pair.toPublic(), publicKeyEncoding), privateKey: encode(pair, privateKeyEncoding) };
}

/** Checks the arguments, whose faults are thrown even when there is a callback. */
function prepare(type: unknown, options: PairOptions): () => KeyHandle {
  expectString(type, "type");
  const keyType = type.toUpperCase() as KeyType;
  if (["ed25519", "ed448", "x25519", "x448"].includes(type)) return () => generateHandle(keyType);
  if (type === "ec") {
    const curve = curveNamed(options.namedCurve);
    return () => generateHandle(keyType, curve);
  }
  if (type !== "rsa" && type !== "rsa-pss") throw invalidValue("type", type, "must be a supported key type");
  const { modulusLength, publicExponent = 65537 } = options;
  expectInteger(modulusLength, "options.modulusLength");
  expectInteger(publicExponent, "options.publicExponent", 0, 2 ** 32 - 1);
  const limits = type === "rsa-pss" ? pssLimits(options) : [];
  return () => generateHandle(keyType, modulusLength, fromBigInt(BigInt(publicExponent), 4), ...limits);
}

function pssLimits({ hashAlgorithm, mgf1HashAlgorithm, saltLength }: PairOptions): (string | number)[] {
  if ((hashAlgorithm ?? mgf1HashAlgorithm ?? saltLength) === undefined) return [];
  const digest = digestNamed(hashAlgorithm ?? "sha1");
  return [digest, digestNamed(mgf1HashAlgorithm ?? digest), saltLength ?? digestSize(digest)];
}
