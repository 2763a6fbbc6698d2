// Compression in bounded steps, for the web's streams and for Node's zlib. See enclave/ops/compression/.
import { type Handle, op } from "../../core/ops.js";

export type CodecHandle = Handle<"codec">;
type Bytes = Uint8Array<ArrayBuffer>;
type Step = [output: Bytes, readBytes: number, isEnded: boolean, error: number, message: string];

export const openDeflater =
  op<
    (
      windowBits: number,
      dictionary: Uint8Array | undefined,
      level: number,
      memLevel: number,
      strategy: number,
    ) => CodecHandle
  >("openDeflater");
export const openInflater = op<(windowBits: number, dictionary?: Uint8Array) => CodecHandle>("openInflater");
export const openBrotliEncoder = op<(...parameters: (number | undefined)[]) => CodecHandle>("openBrotliEncoder");
export const openBrotliDecoder = op<() => CodecHandle>("openBrotliDecoder");
const stepCodec = op<(codec: CodecHandle, input: Uint8Array, flush: number, maxBytes: number) => Step>("stepCodec");
const tuneCodec = op<(codec: CodecHandle, level: number, strategy: number) => void>("tuneCodec");
const closeCodec = op<(codec: CodecHandle) => void>("closeCodec");

/** In the library's own words and numbers. */
export class CodecError extends Error {
  constructor(
    message: string,
    readonly errno: number,
  ) {
    super(message);
  }
}

export class Codec {
  isEnded = false;
  /** Over all input so far. What follows the end of the compressed data is not read. */
  readBytes = 0;
  readonly #handle: CodecHandle;

  constructor(handle: CodecHandle) {
    this.#handle = handle;
  }

  /** Does no more work than its reader asks for, so that a bomb meets back-pressure. */
  *process(input: Uint8Array, flush: number, chunkBytes: number): Generator<Bytes, void> {
    while (!this.isEnded) {
      const [output, readBytes, isEnded, errno, message] = stepCodec(this.#handle, input, flush, chunkBytes);
      this.readBytes += readBytes;
      this.isEnded = isEnded;
      input = input.subarray(readBytes);
      const isFull = output.length === chunkBytes;
      if (output.length > 0) yield output;
      if (errno !== 0) throw new CodecError(message, errno);
      if (input.length === 0 && !isFull) return;
    }
  }

  tune(level: number, strategy: number): void {
    tuneCodec(this.#handle, level, strategy);
  }

  close(): void {
    closeCodec(this.#handle);
  }
}
