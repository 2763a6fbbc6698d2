// ICU's converters differ from the Encoding standard in their tables and in how they recover from errors.
// So all but UTF-8 goes to a library that follows it, which loads only then.
import { TextDecoder as LegacyDecoder } from "@kayahr/text-encoding";
import { expectBytes } from "../buffer-source.js";
import { defineInterface, toDictionary, toDomString } from "../webidl.js";
import { Utf8Decoder } from "./utf8-decoder.js";

export interface DecoderOptions {
  fatal?: boolean;
  ignoreBOM?: boolean;
}

export class TextDecoder {
  readonly #options: Required<DecoderOptions>;
  readonly #decoder: LegacyDecoder | Utf8Decoder;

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

function openLegacy(label: string, options: Required<DecoderOptions>): LegacyDecoder | Utf8Decoder {
  // The library would also trim spaces and fold letters that are not ASCII.
  if (/[^\t\n\f\r -~]/.test(label)) throw new RangeError(`Encoding not supported: ${label}`);
  const decoder = new LegacyDecoder(label, options);
  return decoder.encoding === "utf-8" ? new Utf8Decoder(options) : decoder;
}
