import { TextDecoderStream } from "./encoding/streams.js";
import { streamFrom } from "./http/byte-streams.js";
import { toBytes, toChoice } from "./http/convert.js";
import { concatenate, withoutByteOrderMark } from "./http/payload.js";
import type { ReadableStream } from "./streams.js";
import { decodeUtf8, encodeUtf8 } from "./utf8.js";
import {
  cloneSelf,
  defineInterface,
  expectArguments,
  isObject,
  toDictionary,
  toDomString,
  toUsvString,
} from "./webidl.js";

interface BlobOptions {
  type?: string;
  endings?: "transparent" | "native";
}

/** The bytes themselves, which other blobs may share: they must not be changed or detached. */
export let bytesOfBlob: (blob: Blob) => Uint8Array;
/** A blob that takes these bytes as its own. */
export let blobOver: (bytes: Uint8Array, type: string) => Blob;

export class Blob {
  #bytes: Uint8Array;
  #type: string;

  constructor(parts: Iterable<unknown> = [], options: BlobOptions | undefined = undefined) {
    if (!isObject(parts)) throw new TypeError("A blob is made from a list of parts");
    const items: (Blob | Uint8Array | string)[] = [];
    for (const part of parts) items.push(part instanceof Blob ? part : (toBytes(part) ?? toDomString(part)));
    const given = toDictionary(options);
    const { endings = "transparent" } = given;
    const isNative = toChoice(endings, ["transparent", "native"], "endings") === "native";
    this.#type = toType(given.type);
    const chunks = items.map((item) => {
      if (typeof item === "string") return encodeUtf8(isNative ? item.replace(/\r\n?/g, "\n") : item);
      return item instanceof Blob ? item.#bytes : item;
    });
    // Only a caller's own buffer can change later.
    const [first] = chunks;
    this.#bytes = first && chunks.length === 1 && first !== items[0] ? first : concatenate(chunks);
  }

  get size(): number {
    return this.#bytes.length;
  }

  get type(): string {
    return this.#type;
  }

  slice(start = 0, end: number = this.#bytes.length, type = ""): Blob {
    return blobOver(this.#bytes.subarray(roundHalfToEven(+start), roundHalfToEven(+end)), toType(type));
  }

  stream(): ReadableStream<Uint8Array> {
    return streamFrom(this.#bytes);
  }

  textStream(): ReadableStream<string> {
    return streamFrom(this.#bytes).pipeThrough(new TextDecoderStream());
  }

  async text(): Promise<string> {
    return withoutByteOrderMark(decodeUtf8(this.#bytes));
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return this.#bytes.slice().buffer;
  }

  async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    return this.#bytes.slice();
  }

  [cloneSelf](): Blob {
    return blobOver(this.#bytes, this.#type);
  }

  static {
    bytesOfBlob = (blob) => blob.#bytes;
    blobOver = (bytes, type) => {
      const blob = new Blob();
      blob.#bytes = bytes;
      blob.#type = type;
      return blob;
    };
  }
}

export class File extends Blob {
  readonly #name: string;
  readonly #lastModified: number;

  constructor(
    parts: Iterable<unknown>,
    name: string,
    options: (BlobOptions & { lastModified?: number }) | null = null,
  ) {
    expectArguments(arguments.length, 2);
    super(parts ?? null, options ?? undefined);
    this.#name = toUsvString(name);
    const { lastModified = Date.now() } = toDictionary(options);
    this.#lastModified = Number.isFinite(+lastModified) ? Math.trunc(+lastModified) + 0 : 0;
  }

  get name(): string {
    return this.#name;
  }

  get lastModified(): number {
    return this.#lastModified;
  }

  override [cloneSelf](): File {
    return new File([this], this.#name, { type: this.type, lastModified: this.#lastModified });
  }
}

defineInterface(Blob);
defineInterface(File);

function toType(value: unknown = ""): string {
  const type = toDomString(value);
  return /^[ -~]*$/.test(type) ? type.toLowerCase() : "";
}

function roundHalfToEven(value: number): number {
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}
