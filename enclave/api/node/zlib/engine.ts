import { Codec, CodecError } from "../../web/compression/codec.js";
import { Buffer } from "../buffer/index.js";
import { codedError } from "../errors.js";
import { codes, constants } from "./constants.js";
import { type Mode, type Options, readSettings, type Settings } from "./options.js";

const gzipFirstByte = 0x1f;

/** A codec with Node's habits: its errors, and gzip files of many members. */
export class Engine {
  readonly settings: Settings;
  /** Node's name for how much input has been used. */
  bytesWritten = 0;
  codec: Codec;
  #isGzip: boolean | undefined;

  constructor(
    readonly mode: Mode,
    options: Options,
  ) {
    this.settings = readSettings(mode, options);
    this.codec = new Codec(this.settings.open());
    if (mode !== "Unzip") this.#isGzip = mode === "Gunzip";
  }

  *process(input: Uint8Array, flush: number, chunkBytes = this.settings.chunkBytes): Generator<Buffer, void> {
    if (input.length > 0) this.#isGzip ??= input[0] === gzipFirstByte;
    do {
      if (this.#startsMember(input)) this.reset();
      const before = this.bytesWritten;
      yield* this.#processMember(input, flush, chunkBytes);
      input = input.subarray(this.bytesWritten - before);
    } while (this.#startsMember(input));
    if (flush === this.settings.finish && !this.codec.isEnded) {
      throw this.#toNodeError(new CodecError("unexpected end of file", constants.Z_BUF_ERROR));
    }
  }

  /** All the output at once, up to `maxOutputLength`. */
  collect(input: Uint8Array, flush: number): Buffer {
    const { maxOutputBytes } = this.settings;
    const chunks = [];
    let totalBytes = 0;
    for (const chunk of this.process(input, flush)) {
      totalBytes += chunk.length;
      if (totalBytes > maxOutputBytes) {
        throw codedError(RangeError, "ERR_BUFFER_TOO_LARGE", `The output is longer than ${maxOutputBytes} bytes`);
      }
      chunks.push(chunk);
    }
    return chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
  }

  /** Node's private call, which pngjs makes. Gives how much input is left, and how much room. */
  writeSync(
    flush: number,
    input: Uint8Array,
    start: number,
    length: number,
    output: Uint8Array,
    at: number,
    room: number,
  ) {
    const endBytes = this.bytesWritten + length;
    while (room > 0) {
      const rest = input.subarray(start + length - (endBytes - this.bytesWritten), start + length);
      const [chunk] = this.process(rest, flush, Math.min(room, this.settings.chunkBytes));
      if (!chunk) break;
      output.set(chunk, at);
      at += chunk.length;
      room -= chunk.length;
    }
    return [endBytes - this.bytesWritten, room];
  }

  reset(): void {
    this.codec.close();
    this.codec = new Codec(this.settings.open());
  }

  close(): void {
    this.codec.close();
  }

  // Zeros after a member are padding.
  #startsMember(input: Uint8Array): boolean {
    return this.codec.isEnded && this.#isGzip === true && Boolean(input[0]);
  }

  *#processMember(input: Uint8Array, flush: number, chunkBytes: number): Generator<Buffer, void> {
    const { codec } = this;
    const earlierBytes = this.bytesWritten - codec.readBytes;
    try {
      for (const output of codec.process(input, flush, chunkBytes)) {
        this.bytesWritten = earlierBytes + codec.readBytes;
        yield Buffer.from(output.buffer);
      }
    } catch (error) {
      throw error instanceof CodecError ? this.#toNodeError(error) : error;
    }
    this.bytesWritten = earlierBytes + codec.readBytes;
  }

  #toNodeError({ message, errno }: CodecError): Error {
    // Brotli gives names, such as "_ERROR_FORMAT_PADDING_1", where zlib gives words.
    const error = message.startsWith("_")
      ? codedError(Error, `ERR_${message}`, "Decompression failed")
      : codedError(Error, String(codes[errno]), message);
    return Object.assign(error, { errno });
  }
}
