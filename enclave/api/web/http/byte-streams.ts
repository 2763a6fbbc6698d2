// Between ByteSource and ReadableStream, both ways.
import type { ReadableByteStreamController, ReadableStreamDefaultReader } from "web-streams-polyfill";
import type { ByteSource } from "../../core/byte-source.js";
import { isDisturbed, ReadableStream } from "../streams.js";
import { encodeUtf8 } from "../utf8.js";
import { ownChunk, type Payload, toByteSource } from "./payload.js";

/** What is behind each of our own streams, so that `new Response(other.body)` need not go through it. */
const payloads = new WeakMap<object, Payload>();

/** A byte stream that reads only when it is pulled. */
export function streamFrom(payload: Payload): ReadableStream<Uint8Array> {
  const source = toByteSource(payload);
  let isCancelled = false;
  const stream = new ReadableStream({
    type: "bytes",
    async pull(controller: ReadableByteStreamController) {
      let chunk: Uint8Array | undefined;
      do chunk = await source.read();
      while (chunk?.length === 0 && !isCancelled);
      if (isCancelled) return;
      if (chunk) return controller.enqueue(ownChunk(chunk, source));
      controller.close();
      controller.byobRequest?.respond(0);
    },
    cancel(reason: unknown) {
      isCancelled = true;
      if (payloads.has(stream)) source.cancel(reason);
    },
  });
  payloads.set(stream, payload);
  return stream as ReadableStream<Uint8Array>;
}

/** Locks the stream for good, and gives the cheapest way to its bytes. */
export function takeStream(stream: ReadableStream<Uint8Array>): Payload {
  const reader = stream.getReader();
  const payload = payloads.get(stream);
  if (payload === undefined || isDisturbed(stream)) return new ReaderSource(reader);
  payloads.delete(stream);
  void reader.cancel();
  return payload;
}

/** A body such as one of Node's streams, whose chunks may be strings. */
export function sourceOverIterable(iterable: AsyncIterable<unknown>): ByteSource {
  return new ReaderSource(ReadableStream.from(iterable).getReader(), encodeUtf8);
}

class ReaderSource implements ByteSource {
  readonly lendsChunks = true;

  constructor(
    private readonly reader: ReadableStreamDefaultReader<unknown>,
    private readonly encode?: (text: string) => Uint8Array,
  ) {}

  async read(): Promise<Uint8Array | undefined> {
    const { done, value } = await this.reader.read();
    if (done) return undefined;
    if (value instanceof Uint8Array) return value;
    if (typeof value === "string" && this.encode) return this.encode(value);
    const error = new TypeError("A body's stream must give Uint8Array chunks. Pipe text through a TextEncoderStream");
    this.cancel(error);
    throw error;
  }

  cancel(reason?: unknown): void {
    this.reader.cancel(reason).catch(() => undefined);
  }
}
