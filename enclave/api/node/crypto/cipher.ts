import {
  cipherAuthenticate,
  cipherFinish,
  cipherSetPadding,
  cipherStart,
  cipherUpdate,
  describeCipher,
  type CipherHandle,
} from "../../web/crypto/cipher-ops.js";
import type { Bytes } from "../../web/crypto/hash-ops.js";
import { codedError, expectString } from "../errors.js";
import { StringDecoder } from "../string-decoder.js";
import { findCipher } from "./cipher-names.js";
import { toBuffer, toBytes, withCodes } from "./common.js";
import { toSecret } from "./hash.js";
import { LazyTransform, step, type Done } from "./lazy-transform.js";

export interface CipherOptions {
  authTagLength?: number;
  encoding?: string;
}

const GCM_TAG_BYTES = [4, 8, 12, 13, 14, 15, 16];
const MAX_GCM_IV_BYTES = 128;

class CipherBase extends LazyTransform {
  readonly #encrypts: boolean;
  /** Undefined unless the cipher authenticates. */
  readonly #tagBytes?: number;
  /** Undefined once it has finished. */
  #state?: CipherHandle;
  #tag?: Bytes;
  #decoder?: InstanceType<typeof StringDecoder>;

  constructor(encrypts: boolean, algorithm: unknown, key: unknown, iv: unknown, options?: CipherOptions) {
    super(options);
    expectString(algorithm, "cipher");
    const secret = toSecret(key, "key", options?.encoding);
    const nonce = iv === null ? new Uint8Array(0) : toBytes(iv, "iv", options?.encoding);
    const name = findCipher(algorithm);
    if (name === undefined) throw codedError(Error, "ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
    const [keyBytes, ivBytes] = describeCipher(name);
    const isGcm = name.endsWith("gcm");
    if (isGcm ? nonce.length === 0 || nonce.length > MAX_GCM_IV_BYTES : nonce.length !== ivBytes) {
      throw codedError(TypeError, "ERR_CRYPTO_INVALID_IV", "Invalid initialization vector");
    }
    if (isGcm || name.endsWith("poly1305")) {
      // A shorter tag must be asked for: else whoever forges a message could choose its length.
      const size = options?.authTagLength ?? 16;
      if (isGcm ? !GCM_TAG_BYTES.includes(size) : !(size >= 1 && size <= 16)) throw invalidTag(size);
      this.#tagBytes = size;
    }
    if (secret.length !== keyBytes) throw codedError(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
    this.#encrypts = encrypts;
    this.#state = cipherStart(name, encrypts, secret, nonce);
  }

  update(data: unknown, inputEncoding?: string, outputEncoding?: string) {
    const bytes = toBytes(data, "data", inputEncoding);
    const state = this.#state;
    if (!state) throw new Error("Trying to add data in unsupported state");
    const output = withCodes(() => cipherUpdate(state, bytes));
    return this.#decoderFor(outputEncoding)?.write(output) ?? toBuffer(output);
  }

  final(outputEncoding?: string) {
    const state = this.#unfinished("final");
    this.#state = undefined;
    let output;
    try {
      [output, this.#tag] = withCodes(() => cipherFinish(state, this.#tag));
    } catch (error) {
      throw this.#tagBytes === undefined ? error : new Error("Unsupported state or unable to authenticate data");
    }
    return this.#decoderFor(outputEncoding)?.end(output) ?? toBuffer(output);
  }

  setAutoPadding(pads: unknown = true): this {
    cipherSetPadding(this.#unfinished("setAutoPadding"), Boolean(pads));
    return this;
  }

  setAAD(data: unknown, options?: CipherOptions): this {
    const bytes = toBytes(data, "aadbuf", options?.encoding);
    try {
      cipherAuthenticate(this.#unfinished("setAAD"), bytes);
    } catch {
      throw invalidState("setAAD");
    }
    return this;
  }

  getAuthTag() {
    if (!this.#encrypts || !this.#tag) throw invalidState("getAuthTag");
    return toBuffer(this.#tag.slice(0, this.#tagBytes));
  }

  setAuthTag(tag: unknown, encoding?: string): this {
    const bytes = toBytes(tag, "buffer", encoding);
    if (this.#encrypts || this.#tagBytes === undefined || this.#tag || !this.#state) throw invalidState("setAuthTag");
    if (bytes.length !== this.#tagBytes) throw invalidTag(bytes.length);
    this.#tag = bytes.slice();
    return this;
  }

  _transform(chunk: unknown, encoding: string, done: Done): void {
    step(done, () => this.push(this.update(chunk, encoding)));
  }

  _flush(done: Done): void {
    step(done, () => this.push(this.final()));
  }

  #unfinished(operation: string): CipherHandle {
    if (!this.#state) throw invalidState(operation);
    return this.#state;
  }

  #decoderFor(encoding?: string) {
    return encoding && encoding !== "buffer" ? (this.#decoder ??= new StringDecoder(encoding)) : undefined;
  }
}

export class Cipheriv extends CipherBase {
  constructor(algorithm: unknown, key: unknown, iv: unknown, options?: CipherOptions) {
    super(true, algorithm, key, iv, options);
  }
}

export class Decipheriv extends CipherBase {
  constructor(algorithm: unknown, key: unknown, iv: unknown, options?: CipherOptions) {
    super(false, algorithm, key, iv, options);
  }
}

function invalidState(operation: string): Error {
  return codedError(Error, "ERR_CRYPTO_INVALID_STATE", `Invalid state for operation ${operation}`);
}

function invalidTag(size: number): Error {
  return codedError(TypeError, "ERR_CRYPTO_INVALID_AUTH_TAG", `Invalid authentication tag length: ${size}`);
}
