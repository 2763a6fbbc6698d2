/** Bytes that arrive in chunks, with none of a ReadableStream's cost. It has one reader, who reads one at a time. */
export interface ByteSource {
  /** The next chunk, which is the reader's to keep, or `undefined` at the end. It may throw or reject. */
  read(): Uint8Array | undefined | Promise<Uint8Array | undefined>;
  /** A quicker way to all of it, in place of `read`. Bytes are the reader's to keep. */
  readAll?(prefersText: boolean): Promise<string | Uint8Array>;
  cancel(reason?: unknown): void;
}
