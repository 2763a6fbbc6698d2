import type { ByteSource } from "../../core/byte-source.js";
import { encodeUtf8 } from "../utf8.js";

const chunkBytes = 65_536;

/** A body's bytes. Whole ones may be shared with a blob or a clone, so are never changed or handed to a function. */
export type Payload = string | Uint8Array | ByteSource;

export function isWhole(payload: Payload): payload is string | Uint8Array {
  return typeof payload === "string" || payload instanceof Uint8Array;
}

export function toByteSource(payload: Payload): ByteSource {
  if (!isWhole(payload)) return payload;
  let offset = 0;
  return {
    read() {
      if (offset >= payload.length) return undefined;
      if (typeof payload !== "string") return payload.slice(offset, (offset += chunkBytes));
      offset = payload.length;
      return encodeUtf8(payload);
    },
    cancel: () => undefined,
  };
}

/** The chunk with a buffer to itself. A source that `lendsChunks` got them from a function, which may still use them. */
export function ownChunk(chunk: Uint8Array, source: ByteSource): Uint8Array<ArrayBuffer> {
  const isOwn = chunk.length === chunk.buffer.byteLength && !("lendsChunks" in source);
  return isOwn ? (chunk as Uint8Array<ArrayBuffer>) : new Uint8Array(chunk);
}

export async function readAll(source: ByteSource): Promise<Uint8Array<ArrayBuffer>> {
  if (source.readAll) return (await source.readAll(false)) as Uint8Array<ArrayBuffer>;
  const chunks: Uint8Array[] = [];
  for (;;) {
    const next = source.read();
    const chunk = next instanceof Promise ? await next : next;
    if (!chunk) return chunks.length === 1 && chunks[0] ? ownChunk(chunks[0], source) : concatenate(chunks);
    chunks.push(chunk);
  }
}

export function concatenate(chunks: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    if (chunk.length > 0) bytes.set(chunk, offset); // An empty one may be detached.
    offset += chunk.length;
  }
  return bytes;
}

export function withoutByteOrderMark(text: string): string {
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
}
