import type { ByteSource } from "../core/byte-source.js";
import type { Exchange } from "../core/exchange.js";

export const maxValueBytes = 32 * 2 ** 20;
const pieceBytes = 256 * 2 ** 10;

/** Writes a chunk of any size, no faster than the other side takes it. */
export async function writeBytes(exchange: Exchange, bytes: Uint8Array): Promise<void> {
  for (let start = 0; start < bytes.length; start += pieceBytes) {
    await exchange.write(bytes.subarray(start, start + pieceBytes));
  }
}

/** Writes all of a body, and cancels it if the other side goes. */
export async function pump(source: ByteSource, exchange: Exchange): Promise<void> {
  // A source that has nothing to say must be cancelled too, so this cannot wait for a write to fail.
  exchange.onBreak = (reason) => {
    source.cancel(reason);
  };
  try {
    for (let chunk; (chunk = await source.read());) await writeBytes(exchange, chunk);
  } finally {
    exchange.onBreak = undefined;
  }
}

/** For a body that is too large to leave in one piece. */
export function sourceOver(bytes: Uint8Array): ByteSource {
  const chunks = [bytes];
  return { read: () => chunks.pop(), cancel: () => chunks.pop() };
}
