// Streams of values: what a generator yields, and an input that is an async iterable.
import type { Call } from "../core/call.js";
import { decodeInput, encodeOutput } from "../core/json.js";
import { type Data, EffectKind } from "../core/protocol.js";
import { Refusal, RefusalCode } from "../core/refusal.js";
import { ReadableStream } from "../web/streams.js";
import { decodeUtf8 } from "../web/utf8.js";
import { maxValueBytes, writeBytes } from "./pump.js";

/** Over HTTP they are lines of JSON, or raw bytes if the first is bytes. */
export async function sendValues(call: Call, isHttp: boolean, values: AsyncIterable<unknown>): Promise<void> {
  const iterator = cancellable(values);
  call.onBreak = () => void Promise.resolve(iterator.return?.()).catch(() => undefined);
  // Until there is a first value, a failure can still have a status of its own.
  let next = await iterator.next();
  const isRaw = next.value instanceof Uint8Array;
  const headerLines = `content-type\napplication/${isRaw ? "octet-stream" : "x-ndjson"}\n`;
  natives.emit(EffectKind.StartStream, call.id, 200, headerLines);
  try {
    for (; !next.done; next = await iterator.next()) {
      const value = encodeOutput(next.value);
      await (isHttp ? writeOverHttp(call, value, isRaw) : call.write(value));
    }
  } catch (error) {
    // Its `finally` may wait for something, and runs only while the call is in flight.
    await iterator.return?.();
    throw error;
  }
  call.onBreak = undefined;
  call.end("");
}

function writeOverHttp(call: Call, value: Data, isRaw: boolean): Promise<unknown> {
  if (typeof value === "string" && !isRaw) return call.write(`${value}\n`);
  if (typeof value !== "string" && isRaw) return writeBytes(call, value);
  throw new TypeError("Over HTTP, a stream is either all bytes or all JSON values");
}

// A stream's own iterator would not return while it waits for a chunk.
function cancellable(values: AsyncIterable<unknown>): AsyncIterator<unknown, unknown> {
  if (!("getReader" in values && values instanceof ReadableStream)) return values[Symbol.asyncIterator]();
  const reader = values.getReader();
  return { next: () => reader.read(), return: async () => ({ done: true, value: await reader.cancel() }) };
}

/** See Call.input_streams in proto/tfaas/channel.proto. */
export async function* readValues(call: Call): AsyncGenerator {
  let chunk: Uint8Array = new Uint8Array();
  async function take(length: number): Promise<Uint8Array<ArrayBuffer>> {
    const bytes = new Uint8Array(length);
    for (let filled = 0; filled < length;) {
      if (!(await hasMore())) throw new Refusal(RefusalCode.BadInput, "The input ends in the middle of a value.");
      const piece = chunk.subarray(0, length - filled);
      bytes.set(piece, filled);
      filled += piece.length;
      chunk = chunk.subarray(piece.length);
    }
    return bytes;
  }
  async function hasMore(): Promise<boolean> {
    if (chunk.length === 0) chunk = (await call.read()) ?? chunk;
    return chunk.length > 0;
  }
  while (await hasMore()) {
    const prefix = new DataView((await take(5)).buffer);
    const length = prefix.getUint32(1);
    if (length > maxValueBytes) throw new Refusal(RefusalCode.TooLarge, "One value is at most 32 MiB. Split it.");
    if (prefix.getUint8(0) > 1)
      throw new Refusal(RefusalCode.BadInput, "A value of the input is neither JSON nor bytes.");
    const bytes = await take(length);
    yield prefix.getUint8(0) === 0 ? decodeInput(decodeUtf8(bytes)) : bytes;
  }
}

/** The same form, all at once, as the enclave wrote it. */
export function splitValues(bytes: Uint8Array): unknown[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const values: unknown[] = [];
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = start + 5 + view.getUint32(start + 1);
    const value = bytes.slice(start + 5, end);
    values.push(bytes[start] === 0 ? decodeInput(decodeUtf8(value)) : value);
  }
  return values;
}
