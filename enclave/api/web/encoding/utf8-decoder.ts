import { concat } from "../crypto/bytes.js";
import { decodeUtf8, encodeUtf8 } from "../utf8.js";

/** Decodes natively, and holds back a character that a chunk cuts in two. */
export class Utf8Decoder {
  readonly encoding = "utf-8";
  #held: Uint8Array | undefined;
  #isAtStart = true;

  constructor(readonly options: { fatal: boolean; ignoreBOM: boolean }) {}

  decode(chunk: Uint8Array, { stream }: { stream: boolean }): string {
    let bytes = this.#held ? concat(this.#held, chunk) : chunk;
    const heldLength = stream ? unfinishedLength(bytes) : 0;
    this.#held = heldLength > 0 ? bytes.slice(-heldLength) : undefined;
    if (heldLength > 0) bytes = bytes.subarray(0, -heldLength);

    const text = decodeUtf8(bytes);
    const wasAtStart = this.#isAtStart;
    this.#isAtStart = !stream || (wasAtStart && text === "");
    if (this.options.fatal && !isFaithful(text, bytes)) {
      this.#held = undefined;
      throw Object.assign(new TypeError("The data is not valid UTF-8"), { code: "ERR_ENCODING_INVALID_ENCODED_DATA" });
    }
    return wasAtStart && !this.options.ignoreBOM && text.startsWith("\ufeff") ? text.slice(1) : text;
  }
}

/** How many of the last bytes start a character that further bytes could still finish. */
function unfinishedLength(bytes: Uint8Array): number {
  for (let length = 1; length <= 3; length++) {
    const lead = bytes.at(-length) ?? 0;
    if ((lead & 0xc0) === 0x80) continue;
    if (lead < 0xc2 || lead > 0xf4 || length >= (lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4)) return 0;
    // A start that is sound so far gives one replacement character, and any other gives more.
    return decodeUtf8(bytes.subarray(-length)).length === 1 ? length : 0;
  }
  return 0;
}

/** A replacement character is an error, unless the bytes spelled it out. */
function isFaithful(text: string, bytes: Uint8Array): boolean {
  if (!text.includes("\ufffd")) return true;
  const again = encodeUtf8(text);
  return again.length === bytes.length && again.every((byte, index) => byte === bytes[index]);
}
