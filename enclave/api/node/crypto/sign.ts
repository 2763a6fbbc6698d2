import { digest, type Bytes } from "../../web/crypto/hash-ops.js";
import type { AsymmetricKey } from "../../web/crypto/keys/asymmetric-key.js";
import { RSA_PADDING, signMessage } from "../../web/crypto/keys/key-ops.js";
import { signHashed, verifyEdwards, verifyHashed, type SignatureScheme } from "../../web/crypto/keys/signatures.js";
import { codedError, invalidValue } from "../errors.js";
import { callBack, toBuffer, toBytes, toOutput, withCodes } from "./common.js";
import { constants } from "./constants.js";
import { digestNamed } from "./digest-names.js";
import { Hash } from "./hash.js";
import { toAsymmetricKey } from "./key-import.js";
import { LazyTransform, step, type Done } from "./lazy-transform.js";

interface SignOptions {
  padding?: number;
  saltLength?: number;
  dsaEncoding?: string;
}

const finish = Symbol("finish");

class Hashing extends LazyTransform {
  readonly #name: string;
  readonly #hash: Hash;

  constructor(algorithm: unknown, options?: object) {
    // Only the side that is written to: there is nothing to read.
    super({ ...options, readable: false });
    this.#name = digestNamed(algorithm, "algorithm");
    this.#hash = new Hash(this.#name);
  }

  update(data: unknown, encoding?: string): this {
    this.#hash.update(data, encoding);
    return this;
  }

  _write(chunk: unknown, encoding: string, done: Done): void {
    step(done, () => this.update(chunk, encoding));
  }

  _final(done: Done): void {
    done();
  }

  [finish](key: AsymmetricKey, options: unknown): [Bytes, SignatureScheme] {
    if (isEdwards(key)) throw codedError(Error, "ERR_CRYPTO_UNSUPPORTED_OPERATION", "Unsupported crypto operation");
    return [this.#hash.digest() as Bytes, schemeOf(key, this.#name, options)];
  }
}

export class Sign extends Hashing {
  sign(keyInput: unknown, encoding?: string) {
    if (!keyInput) throw codedError(Error, "ERR_CRYPTO_SIGN_KEY_REQUIRED", "No key provided to sign");
    const key = toAsymmetricKey(keyInput, "private");
    const [hashed, scheme] = this[finish](key, keyInput);
    return toOutput(
      withCodes(() => signHashed(key, hashed, scheme)),
      encoding,
    );
  }
}

export class Verify extends Hashing {
  verify(keyInput: unknown, signature: unknown, encoding?: string): boolean {
    const [key, claimed] = [toAsymmetricKey(keyInput, "public"), toBytes(signature, "signature", encoding)];
    const [hashed, scheme] = this[finish](key, keyInput);
    return withCodes(() => verifyHashed(key, hashed, claimed, scheme));
  }
}

export function sign(algorithm: unknown, data: unknown, keyInput: unknown, callback?: unknown) {
  const [message, key] = [toBytes(data, "data"), toAsymmetricKey(keyInput, "private")];
  const scheme = oneShotScheme(key, algorithm, keyInput);
  const run = () => (scheme ? signHashed(key, digest(scheme.hash, message), scheme) : signMessage(key.handle, message));
  return callback === undefined ? toBuffer(withCodes(run)) : callBack(callback, () => [toBuffer(withCodes(run))]);
}

export function verify(algorithm: unknown, data: unknown, keyInput: unknown, signature: unknown, callback?: unknown) {
  const [message, key] = [toBytes(data, "data"), toAsymmetricKey(keyInput, "public")];
  const claimed = toBytes(signature, "signature");
  const scheme = oneShotScheme(key, algorithm, keyInput);
  const run = () =>
    scheme ? verifyHashed(key, digest(scheme.hash, message), claimed, scheme) : verifyEdwards(key, message, claimed);
  return callback === undefined ? withCodes(run) : callBack(callback, () => [withCodes(run)]);
}

/** Undefined for EdDSA, which hashes the message in its own way. */
function oneShotScheme(key: AsymmetricKey, algorithm: unknown, options: unknown): SignatureScheme | undefined {
  if (!isEdwards(key))
    return schemeOf(key, digestNamed(algorithm ?? key.pss?.digest ?? "sha256", "algorithm"), options);
  if (algorithm != null) throw codedError(Error, "ERR_OSSL_INVALID_DIGEST", "An EdDSA key takes no digest: pass null");
  return undefined;
}

function schemeOf(key: AsymmetricKey, hash: string, options: unknown): SignatureScheme {
  const {
    padding = key.type === "RSA-PSS" ? RSA_PADDING.pss : RSA_PADDING.pkcs1,
    saltLength,
    dsaEncoding = "der",
  } = options as SignOptions;
  if (dsaEncoding !== "der" && dsaEncoding !== "ieee-p1363") throw invalidValue("options.dsaEncoding", dsaEncoding);
  if (!key.type.startsWith("RSA")) return { hash, isPair: dsaEncoding !== "der" };
  if (padding !== RSA_PADDING.pss) return { hash, padding };
  // The one number means "as long as fits" to sign, and "any" to verify.
  return { hash, padding, saltBytes: saltLength ?? key.pss?.saltBytes ?? constants.RSA_PSS_SALTLEN_AUTO };
}

function isEdwards(key: AsymmetricKey): boolean {
  return key.type.startsWith("ED");
}
