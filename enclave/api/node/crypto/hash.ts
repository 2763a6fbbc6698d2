import type { Handle } from "../../core/ops.js";
import {
  digest,
  digestSize,
  hashCopy,
  hashFinish,
  hashStart,
  hashUpdate,
  hmacFinish,
  hmacStart,
  hmacUpdate,
  type Bytes,
} from "../../web/crypto/hash-ops.js";
import { codedError, expectInteger, expectString } from "../errors.js";
import { isBinary, toBuffer, toBytes, toOutput, withCodes } from "./common.js";
import { digestNamed, findDigest } from "./digest-names.js";
import { secretOf } from "./key-object.js";
import { LazyTransform, step, type Done } from "./lazy-transform.js";

interface HashOptions {
  outputLength?: number;
}

const DEFAULT_OUTPUT_BYTES: Record<string, number> = { shake128: 16, shake256: 32 };

export class Hash extends LazyTransform {
  readonly #name: string;
  readonly #state: Handle<"hash">;
  readonly #outputBytes?: number;
  #digest?: Bytes;
  #isFinalized = false;

  constructor(algorithm: unknown, options?: HashOptions) {
    super(options);
    const original = typeof algorithm === "object" && algorithm !== null && #state in algorithm ? algorithm : undefined;
    this.#name = original ? original.#name : hashNamed(algorithm);
    this.#state = original ? hashCopy(original.#unfinished()) : hashStart(this.#name);
    this.#outputBytes = outputBytesOf(this.#name, options?.outputLength);
  }

  copy(options?: HashOptions): Hash {
    return new Hash(this, options);
  }

  update(data: unknown, encoding?: string): this {
    hashUpdate(this.#unfinished(), toBytes(data, "data", encoding));
    return this;
  }

  digest(encoding?: string) {
    if (this.#isFinalized) throw finalized();
    this.#isFinalized = true;
    return toOutput(this.#finish(), encoding);
  }

  _transform(chunk: unknown, encoding: string, done: Done): void {
    step(done, () => this.update(chunk, encoding));
  }

  /** As in Node, `digest` still works once after this. */
  _flush(done: Done): void {
    step(done, () => this.push(toBuffer(this.#finish().slice())));
  }

  #finish(): Bytes {
    return (this.#digest ??= hashFinish(this.#state, this.#outputBytes));
  }

  #unfinished(): Handle<"hash"> {
    if (this.#digest) throw finalized();
    return this.#state;
  }
}

export class Hmac extends LazyTransform {
  #state?: Handle<"hmac">;

  constructor(algorithm: unknown, key: unknown, options?: { encoding?: string }) {
    super(options);
    const name = digestNamed(algorithm, "hmac");
    const secret = toSecret(key, "key", options?.encoding);
    this.#state = withCodes(() => hmacStart(name, secret));
  }

  update(data: unknown, encoding?: string): this {
    if (!this.#state) throw finalized();
    hmacUpdate(this.#state, toBytes(data, "data", encoding));
    return this;
  }

  /** As in Node, empty the second time. */
  digest(encoding?: string) {
    const bytes = this.#state ? hmacFinish(this.#state) : new Uint8Array(0);
    this.#state = undefined;
    return toOutput(bytes, encoding);
  }

  _transform(chunk: unknown, encoding: string, done: Done): void {
    step(done, () => this.update(chunk, encoding));
  }

  _flush(done: Done): void {
    step(done, () => this.push(this.digest()));
  }
}

export function hash(
  algorithm: unknown,
  data: unknown,
  options: string | (HashOptions & { outputEncoding?: string }) = "hex",
) {
  const { outputEncoding = "hex", outputLength } = typeof options === "string" ? { outputEncoding: options } : options;
  const name = hashNamed(algorithm);
  if (outputBytesOf(name, outputLength) === undefined)
    return toOutput(digest(name, toBytes(data, "data")), outputEncoding);
  return new Hash(name, { outputLength }).update(data).digest(outputEncoding);
}

/** Takes text, bytes or a secret key. */
export function toSecret(key: unknown, name: string, encoding?: string): Uint8Array {
  return typeof key === "string" || isBinary(key) ? toBytes(key, name, encoding) : secretOf(key, name);
}

function hashNamed(algorithm: unknown): string {
  expectString(algorithm, "algorithm");
  const name = findDigest(algorithm);
  if (name === undefined) throw new Error("Digest method not supported");
  return name;
}

/** Undefined where the algorithm fixes it. */
function outputBytesOf(name: string, wanted: unknown): number | undefined {
  if (wanted === undefined) return DEFAULT_OUTPUT_BYTES[name];
  expectInteger(wanted, "options.outputLength", 0, 2 ** 24);
  if (name in DEFAULT_OUTPUT_BYTES) return wanted;
  if (wanted === digestSize(name)) return undefined;
  throw codedError(Error, "ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH", `${name} has no output of ${wanted} bytes`);
}

function finalized(): Error {
  return codedError(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
}
