import { iterate, type InputStream } from "../protocol/input-stream.js";
import { costOf, MAX_INPUT_CHUNK_BYTES, WINDOW_COST } from "./credit.js";
import { afterThisTick } from "./next-tick.js";

/** One attempt at a call. */
export interface ChunkSink {
  send(payload: Uint8Array, isLast: boolean): void;
  /** The source has failed. The input then has no end, so that the function cannot take a part for the whole. */
  fail(cause: unknown): void;
}

/** Sends a streamed input, and pulls from its source only as fast as credit comes back. */
export class ChunkWriter {
  readonly #input: InputStream;
  #sink: ChunkSink | undefined;
  /** All that a sink has been told, for the next one. At most a window: credit shows that the call has run. */
  #history: ((sink: ChunkSink) => void)[] | undefined = [];
  /** The items of one tick share a chunk, so that small ones do not cost a frame each. */
  readonly #draft = new Uint8Array(MAX_INPUT_CHUNK_BYTES);
  #draftBytes = 0;
  #unreturnedCost = 0;
  #items: AsyncIterator<unknown> | undefined;
  #state: "reading" | "ending" | "stopped" = "reading";
  #wake: (() => void) | undefined;

  constructor(input: InputStream) {
    this.#input = input;
  }

  /** False once the start of the input is gone. */
  get canRestart(): boolean {
    return this.#history !== undefined;
  }

  /** Sends the input from its start. The source is untouched until the first time. */
  sendTo(sink: ChunkSink): void {
    const isFirst = this.#sink === undefined;
    this.#sink = sink;
    for (const step of this.#history ?? []) step(sink);
    if (isFirst) this.#pump().catch((cause: unknown) => this.#tell((current) => current.fail(cause)));
  }

  /** Throws if the peer returns credit that was never spent. */
  takeCredit(cost: number): void {
    if (cost > this.#unreturnedCost) throw new RangeError("it gave credit for more of a stream than it was sent");
    this.#history = undefined;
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

  async #pump(): Promise<void> {
    const items = (this.#items = iterate(this.#input.source));
    for (let item = await items.next(); this.#state === "reading"; item = await items.next()) {
      if (item.done) {
        this.#state = "ending";
        return this.#flush();
      }
      for (const part of this.#input.encode(item.value)) {
        for (let offset = this.#append(part, 0); offset < part.length; offset = this.#append(part, offset)) {
          this.#flush();
          if (this.#draftBytes > 0) await new Promise<void>((resolve) => (this.#wake = resolve));
          if (this.#state !== "reading") return;
        }
      }
    }
  }

  #tell(step: (sink: ChunkSink) => void): void {
    this.#history?.push(step);
    if (this.#sink) step(this.#sink);
  }

  /** Copies what fits of `bytes`, from `offset` on, and gives the offset of the rest. */
  #append(bytes: Uint8Array, offset: number): number {
    const part = bytes.subarray(offset, offset + this.#draft.length - this.#draftBytes);
    if (this.#draftBytes === 0 && part.length > 0) afterThisTick(() => this.#flush());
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
    this.#tell((sink) => sink.send(payload, isLast));
    this.#wake?.();
  }
}
