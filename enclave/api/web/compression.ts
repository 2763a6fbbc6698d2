import { CodecPipe } from "./compression/codec-pipe.js";
import { openBrotliDecoder, openBrotliEncoder, openDeflater, openInflater } from "./compression/codec.js";
import { toChoice } from "./http/convert.js";
import { defineInterface } from "./webidl.js";

const formats = ["brotli", "deflate", "deflate-raw", "gzip"] as const;
type Format = (typeof formats)[number];

const windowBits = { deflate: 15, "deflate-raw": -15, gzip: 31 };
const zlibFinish = 4;
const brotliFinish = 2;
// Brotli's own default, 11, is for files that are compressed once: it is a hundred times slower.
const brotliQuality = 5;

export class CompressionStream {
  readonly #pipe: CodecPipe;

  constructor(format: Format) {
    format = toChoice(format, formats, "The format");
    this.#pipe =
      format === "brotli"
        ? new CodecPipe(openBrotliEncoder(undefined, brotliQuality), brotliFinish)
        : new CodecPipe(openDeflater(windowBits[format], undefined, -1, 8, 0), zlibFinish);
  }

  get readable(): CodecPipe["readable"] {
    return this.#pipe.readable;
  }

  get writable(): CodecPipe["writable"] {
    return this.#pipe.writable;
  }
}
defineInterface(CompressionStream);

export class DecompressionStream {
  readonly #pipe: CodecPipe;

  constructor(format: Format) {
    format = toChoice(format, formats, "The format");
    this.#pipe = new CodecPipe(format === "brotli" ? openBrotliDecoder() : openInflater(windowBits[format]), 0);
  }

  get readable(): CodecPipe["readable"] {
    return this.#pipe.readable;
  }

  get writable(): CodecPipe["writable"] {
    return this.#pipe.writable;
  }
}
defineInterface(DecompressionStream);
