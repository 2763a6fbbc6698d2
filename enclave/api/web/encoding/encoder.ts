import { decodeUtf8, encodeUtf8 } from "../utf8.js";
import { defineInterface, toDomString } from "../webidl.js";

export class TextEncoder {
  get encoding(): string {
    return "utf-8";
  }

  encode(text = ""): Uint8Array<ArrayBuffer> {
    return encodeUtf8(toDomString(text));
  }

  encodeInto(text: string, destination: Uint8Array): { read: number; written: number } {
    text = toDomString(text);
    if (!(destination instanceof Uint8Array)) throw new TypeError("encodeInto writes to a Uint8Array");
    // Each code unit takes a byte at least. One more keeps the last pair of surrogates whole.
    const head = text.slice(0, destination.length + 1);
    const bytes = encodeUtf8(head);
    let written = Math.min(bytes.length, destination.length);
    while (((bytes[written] ?? 0) & 0xc0) === 0x80) written--;
    const fitted = bytes.subarray(0, written);
    if (written > 0) destination.set(fitted);
    return { read: written === bytes.length ? head.length : decodeUtf8(fitted).length, written };
  }
}
defineInterface(TextEncoder);
