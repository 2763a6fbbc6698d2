import { expectBytes } from "../buffer-source.js";
import { type ReadableStream, TransformStream, type WritableStream } from "../streams.js";
import { encodeUtf8 } from "../utf8.js";
import { defineInterface, toDomString } from "../webidl.js";
import { type DecoderOptions, TextDecoder } from "./decoder.js";

export class TextEncoderStream {
  readonly #stream: TransformStream<string, Uint8Array>;

  constructor() {
    let heldSurrogate = "";
    this.#stream = new TransformStream({
      transform(chunk, output) {
        const text = heldSurrogate + toDomString(chunk);
        heldSurrogate = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
        const whole = text.slice(0, text.length - heldSurrogate.length);
        if (whole) output.enqueue(encodeUtf8(whole));
      },
      flush(output) {
        if (heldSurrogate) output.enqueue(encodeUtf8(heldSurrogate));
      },
    });
  }

  get encoding(): string {
    return "utf-8";
  }

  get readable(): ReadableStream<Uint8Array> {
    return this.#stream.readable;
  }

  get writable(): WritableStream<string> {
    return this.#stream.writable;
  }
}
defineInterface(TextEncoderStream);

export class TextDecoderStream {
  readonly #decoder: TextDecoder;
  readonly #stream: TransformStream<Uint8Array, string>;

  constructor(label = "utf-8", options: DecoderOptions | null = null) {
    const decoder = (this.#decoder = new TextDecoder(label, options));
    this.#stream = new TransformStream({
      transform(chunk, output) {
        const text = decoder.decode(expectBytes(chunk), { stream: true });
        if (text) output.enqueue(text);
      },
      flush(output) {
        const text = decoder.decode();
        if (text) output.enqueue(text);
      },
    });
  }

  get encoding(): string {
    return this.#decoder.encoding;
  }

  get fatal(): boolean {
    return this.#decoder.fatal;
  }

  get ignoreBOM(): boolean {
    return this.#decoder.ignoreBOM;
  }

  get readable(): ReadableStream<string> {
    return this.#stream.readable;
  }

  get writable(): WritableStream<Uint8Array> {
    return this.#stream.writable;
  }
}
defineInterface(TextDecoderStream);
