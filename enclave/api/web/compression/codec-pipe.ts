import { Codec, CodecError, type CodecHandle } from "./codec.js";
import { toBytes } from "../http/convert.js";
import {
  ReadableStream,
  type ReadableStreamDefaultController,
  WritableStream,
  type WritableStreamDefaultController,
} from "../streams.js";

const chunkBytes = 64 * 1024;

/** Unlike a TransformStream, this waits for the reader between the many outputs of one input. */
export class CodecPipe {
  readonly #codec: Codec;
  #output!: ReadableStreamDefaultController<Uint8Array>;
  #input!: WritableStreamDefaultController;
  #demand = Promise.withResolvers<void>();
  #cancellation: { reason: unknown } | undefined;

  readonly readable = new ReadableStream<Uint8Array>(
    {
      start: (output) => void (this.#output = output),
      pull: () => this.#demand.resolve(),
      cancel: (reason: unknown) => this.#fail(reason),
    },
    // One chunk of slack lets a caller await a small write before it starts to read.
    { highWaterMark: chunkBytes, size: (chunk) => chunk.length },
  );

  readonly writable = new WritableStream<ArrayBuffer | ArrayBufferView>({
    start: (input) => void (this.#input = input),
    write: (chunk) => this.#write(chunk).catch((error) => this.#failAndThrow(error)),
    close: () => this.#close().catch((error) => this.#failAndThrow(error)),
    abort: (reason: unknown) => this.#fail(reason),
  });

  constructor(
    handle: CodecHandle,
    readonly finish: number,
  ) {
    this.#codec = new Codec(handle);
  }

  async #write(chunk: unknown): Promise<void> {
    const bytes = toBytes(chunk);
    if (!bytes || bytes.buffer instanceof SharedArrayBuffer)
      throw new TypeError("Expected an ArrayBuffer or a view of one");
    const endBytes = this.#codec.readBytes + bytes.length;
    // The writer may change or detach its buffer while this waits for the reader.
    await this.#pump(bytes.slice(), 0);
    if (this.#codec.readBytes < endBytes)
      throw new TypeError("There is more data after the end of the compressed data");
  }

  async #close(): Promise<void> {
    await this.#pump(new Uint8Array(), this.finish);
    if (!this.#codec.isEnded) throw new TypeError("The compressed data ends too soon");
    this.#output.close();
  }

  async #pump(bytes: Uint8Array, flush: number): Promise<void> {
    for (const output of this.#codec.process(bytes, flush, chunkBytes)) {
      while (!this.#cancellation && (this.#output.desiredSize ?? 0) <= 0) {
        await (this.#demand = Promise.withResolvers()).promise;
      }
      if (this.#cancellation) throw this.#cancellation.reason as Error;
      this.#output.enqueue(output);
    }
  }

  #fail(reason: unknown): void {
    this.#cancellation ??= { reason };
    this.#codec.close();
    this.#input.error(reason);
    this.#output.error(reason);
    this.#demand.resolve();
  }

  #failAndThrow(error: unknown): never {
    const reason =
      error instanceof CodecError ? new TypeError(`The compressed data is not valid: ${error.message}`) : error;
    this.#fail(reason);
    throw reason as Error;
  }
}
