import { iterate, type InputStream } from "../protocol/input-stream.js";
import { costOf, MAX_INPUT_CHUNK_BYTES, WINDOW_COST } from "./credit.js";

/** Sends a streamed input, and pulls from its source only as fast as credit comes back. */
export class ChunkWriter {
  readonly #send: (payload: Uint8Array, isLast: boolean) => void;
  /** The items of one tick share a chunk, so that small ones do not cost a frame each. */
  readonly #draft = new Uint8Array(MAX_INPUT_CHUNK_BYTES);
  #draftBytes = 0;
  #unreturnedCost = 0;
  #items: AsyncIterator<unknown> | undefined;
  #state: "reading" | "ending" | "stopped" = "reading";
  #wake: (() => void) | undefined;

  constructor(send: (payload: Uint8Array, isLast: boolean) => void) {
    this.#send = send;
  }

  /** Rejects if the source fails. The input then has no end, so that the function cannot take a part for the whole. */
  async pump({ source, encode }: InputStream): Promise<void> {
    const items = (this.#items = iterate(source));
    for (let item = await items.next(); this.#state === "reading"; item = await items.next()) {
      if (item.done) {
        this.#state = "ending";
        return this.#flush();
      }
      for (const part of encode(item.value)) {
        for (let offset = this.#append(part, 0); offset < part.length; offset = this.#append(part, offset)) {
          this.#flush();
          if (this.#draftBytes > 0) await new Promise<void>((resolve) => (this.#wake = resolve));
          if (this.#state !== "reading") return;
        }
      }
    }
  }

  /** Throws if the peer returns credit that was never spent. */
  takeCredit(cost: number): void {
    if (cost > this.#unreturnedCost) throw new RangeError("it gave credit for more of a stream than it was sent");
    this.#unreturnedCost -= cost;
    this.#flush();
  }

  /** The call has ended, so nobody will read the rest. */
  stop(): void {
    // The caller gets the call's own outcome, whatever the source makes of being closed.
    if (this.#state === "reading") (async () => this.#items?.return?.())().catch(() => undefined);
    this.#state = "stopped";
    this.#wake?.();
  }

  /** Copies what fits of `bytes`, from `offset` on, and gives the offset of the rest. */
  #append(bytes: Uint8Array, offset: number): number {
    const part = bytes.subarray(offset, offset + this.#draft.length - this.#draftBytes);
    if (this.#draftBytes === 0 && part.length > 0) process.nextTick(() => this.#flush());
    this.#draft.set(part, this.#draftBytes);
    this.#draftBytes += part.length;
    return offset + part.length;
  }

  #flush(): void {
    const isLast = this.#state === "ending";
    if (this.#state === "stopped" || this.#unreturnedCost >= WINDOW_COST || (this.#draftBytes === 0 && !isLast)) return;
    const payload = this.#draft.slice(0, this.#draftBytes);
    this.#draftBytes = 0;
    this.#unreturnedCost += costOf(payload);
    if (isLast) this.#state = "stopped";
    this.#send(payload, isLast);
    this.#wake?.();
  }
}
