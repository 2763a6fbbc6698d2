import { expectBytes } from "../buffer-source.js";
import { defineInterface, toDictionary, toDomString } from "../webidl.js";
import { openLegacy } from "./legacy.js";
import { Utf8Decoder } from "./utf8-decoder.js";

export interface DecoderOptions {
  fatal?: boolean;
  ignoreBOM?: boolean;
}

export class TextDecoder {
  readonly #options: Required<DecoderOptions>;
  readonly #decoder: ReturnType<typeof openLegacy>;

  constructor(label = "utf-8", options: DecoderOptions | null = null) {
    label = toDomString(label);
    const { fatal, ignoreBOM } = toDictionary(options);
    this.#options = { fatal: Boolean(fatal), ignoreBOM: Boolean(ignoreBOM) };
    this.#decoder = /^utf-?8$/i.test(label) ? new Utf8Decoder(this.#options) : openLegacy(label, this.#options);
  }

  get encoding(): string {
    return this.#decoder.encoding;
  }

  get fatal(): boolean {
    return this.#options.fatal;
  }

  get ignoreBOM(): boolean {
    return this.#options.ignoreBOM;
  }

  decode(
    input: ArrayBufferLike | ArrayBufferView = new Uint8Array(),
    options: { stream?: boolean } | null = null,
  ): string {
    const stream = Boolean(toDictionary(options).stream);
    return this.#decoder.decode(expectBytes(input), { stream });
  }
}
defineInterface(TextDecoder);
