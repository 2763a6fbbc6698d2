import { viewOf } from "./bytes.js";
import { encodeInput } from "./payload.js";

/** What `encodeValue` puts before a value. */
export const VALUE_HEAD_BYTES = 5;

export type StreamSource = AsyncIterable<unknown> | ReadableStream<unknown>;

export interface InputStream {
  source: StreamSource;
  /** The bytes that stand for one item. Throws if it cannot be sent. */
  encode: (item: unknown) => Uint8Array[];
}

export function isStream(value: unknown): value is StreamSource {
  if (typeof value !== "object" || value === null) return false;
  return Symbol.asyncIterator in value || isReadableStream(value);
}

/** One value of a call's streamed input: its encoding, its length, and then itself. */
export function encodeValue(value: unknown): Uint8Array[] {
  const { encoding, payload } = encodeInput(value);
  const head = Uint8Array.of(encoding, 0, 0, 0, 0);
  viewOf(head).setUint32(1, payload.length);
  return [head, payload];
}

export function iterate(source: StreamSource): AsyncIterator<unknown> {
  if (!isReadableStream(source)) return source[Symbol.asyncIterator]();
  // A stream's own iterator would cancel only after the read that it is waiting for, which may never end.
  const reader = source.getReader();
  return {
    next: () => reader.read() as Promise<IteratorResult<unknown>>,
    return: () => reader.cancel().then(() => ({ done: true, value: undefined })),
  };
}

function isReadableStream(value: object): value is ReadableStream<unknown> {
  return typeof (value as Partial<ReadableStream>).getReader === "function";
}
