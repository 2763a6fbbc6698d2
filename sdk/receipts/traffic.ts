// What a client really sent or got on one call, to hold its receipt against.
import { Encoding } from "../../generated/tfaas/channel_pb.js";
import { concatBytes } from "../protocol/bytes.js";
import { checkSize, MAX_PAYLOAD_BYTES } from "../protocol/limits.js";
import { digestOfBody, digestOfNoValues, digestOfValue, withNextValue, type Digest, type Encoded } from "./digests.js";
import type { Form } from "./format.js";

const HASH_BYTES = 32;

/** One direction of a call. */
export interface Traffic {
  add(part: Encoded): Promise<void>;
  /** Of its first `length` values or bytes, or else of all. Undefined if there were not so many. */
  digest(form: Form, length?: number): Promise<Digest | undefined>;
}

export class OneValue implements Traffic {
  #value: Encoded = { encoding: Encoding.JSON, payload: new Uint8Array() };

  add(value: Encoded): Promise<void> {
    this.#value = value;
    return Promise.resolve();
  }

  digest(): Promise<Digest> {
    return digestOfValue(this.#value);
  }
}

/** WebCrypto hashes only what is whole, so a body is held. */
export class Body implements Traffic {
  readonly #parts: Uint8Array[] = [];
  #bytes = 0;

  add({ payload }: Encoded): Promise<void> {
    checkSize("A body with a receipt", (this.#bytes += payload.length), MAX_PAYLOAD_BYTES, "Call it over plain HTTPS.");
    this.#parts.push(new Uint8Array(payload));
    return Promise.resolve();
  }

  async digest(form: Form, length = this.#bytes): Promise<Digest | undefined> {
    return length > this.#bytes ? undefined : digestOfBody(form, concatBytes(this.#parts).subarray(0, length));
  }
}

export class Values implements Traffic {
  #latest = digestOfNoValues();
  #count = 0;
  /** The hash of each prefix, for an input: its function may stop reading anywhere. */
  #prefixes: Uint8Array | undefined;

  constructor({ keepsPrefixes }: { keepsPrefixes: boolean }) {
    if (keepsPrefixes) this.#prefixes = new Uint8Array(HASH_BYTES);
  }

  async add(value: Encoded): Promise<void> {
    const earlier = await this.#latest;
    const offset = HASH_BYTES * this.#count++;
    if (offset === this.#prefixes?.length) this.#prefixes = concatBytes([this.#prefixes, this.#prefixes]);
    this.#prefixes?.set(earlier.sha256, offset);
    await (this.#latest = withNextValue(earlier, value));
  }

  async digest(_form: Form, length = this.#count): Promise<Digest | undefined> {
    if (length === this.#count) return this.#latest;
    if (length > this.#count || this.#prefixes === undefined) return undefined;
    return { form: "values", sha256: this.#prefixes.slice(HASH_BYTES * length, HASH_BYTES * (length + 1)) };
  }
}
