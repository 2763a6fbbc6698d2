import { Buffer } from "./buffer/buffer.js";
import { codecOf, type Encoding } from "./buffer/codecs.js";
import { asPlainConstructor } from "./define.js";
import { invalidType } from "./errors.js";

const held = Symbol("held");

/** How many bytes at the end must wait for the next chunk. */
function countIncomplete(bytes: Uint8Array, encoding: Encoding): number {
  const { length } = bytes;
  if (encoding === "base64" || encoding === "base64url") return length % 3;
  if (encoding === "utf16le") {
    const odd = length % 2;
    return ((bytes[length - odd - 1] ?? 0) & 0xfc) === 0xd8 ? odd + 2 : odd;
  }
  if (encoding !== "utf8") return 0;
  for (let count = 1; count <= Math.min(3, length); count++) {
    const leadingOnes = Math.clz32(~(bytes[length - count] ?? 0) << 24);
    if (leadingOnes !== 1) return leadingOnes > count && leadingOnes <= 4 ? count : 0;
  }
  return 0;
}

class StringDecoder {
  declare encoding: Encoding;
  declare [held]: Uint8Array | undefined;

  write(chunk: string | ArrayBufferView): string {
    if (typeof chunk === "string") return chunk;
    if (!ArrayBuffer.isView(chunk)) throw invalidType("buf", "a Buffer, a TypedArray or a DataView", chunk);
    const fresh = new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    const bytes = this[held] ? Buffer.concat([this[held], fresh]) : fresh;
    const end = bytes.length - countIncomplete(bytes, this.encoding);
    this[held] = end < bytes.length ? Uint8Array.from(bytes.subarray(end)) : undefined;
    return codecOf(this.encoding).toText(bytes.subarray(0, end));
  }

  end(chunk?: string | ArrayBufferView): string {
    const text = chunk === undefined ? "" : this.write(chunk);
    const rest = this[held];
    this[held] = undefined;
    return rest ? text + codecOf(this.encoding).toText(rest) : text;
  }
}

function construct(this: StringDecoder, encoding?: string): void {
  this.encoding = codecOf(encoding ? encoding : undefined).name;
}

const Decoder = asPlainConstructor(StringDecoder, construct) as new (encoding?: string) => StringDecoder;
export { Decoder as StringDecoder };
export default { StringDecoder: Decoder };
