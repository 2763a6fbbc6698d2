import type { TfaasError } from "../errors.js";
import type { Reply } from "../protocol/frames.js";
import { costOf, WINDOW_COST } from "./credit.js";

// Early enough that the sender need not pause for a reader that keeps up.
const CREDIT_BATCH_COST = WINDOW_COST / 4;

export interface ChunkSource {
  giveCredit(cost: number): void;
  cancel(): void;
}

/**
 * The frames of a streamed output that have arrived and not been read. Credit goes back only as they are read, so
 * at most one window waits here, and the socket never has to pause for one slow reader.
 */
export class ChunkReader {
  readonly #source: ChunkSource;
  readonly #frames: Reply[] = [];
  #unreturnedCost = 0;
  #readCost = 0;
  #failure: TfaasError | undefined;
  #wake: (() => void) | undefined;

  constructor(source: ChunkSource) {
    this.#source = source;
  }

  /** The next chunk, or the call's final reply after the last one. One read at a time. */
  async read(): Promise<Reply> {
    let reply: Reply | undefined;
    while ((reply = this.#frames.shift()) === undefined) {
      if (this.#failure) throw this.#failure;
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    this.#readCost += costOf(reply.payload);
    if (this.#readCost >= CREDIT_BATCH_COST) {
      this.#source.giveCredit(this.#readCost);
      this.#unreturnedCost -= this.#readCost;
      this.#readCost = 0;
    }
    return reply;
  }

  /** Gives up the call, unless it has ended. */
  cancel(): void {
    this.#source.cancel();
  }

  /** Throws if the sender had no credit for a chunk. */
  push(reply: Reply): void {
    if (reply.frame.reply.case === "chunk" && this.#unreturnedCost >= WINDOW_COST) {
      throw new RangeError("it sent more of a stream than it had credit for");
    }
    this.#unreturnedCost += costOf(reply.payload);
    this.#frames.push(reply);
    this.#wake?.();
  }

  /** The reader gets `error` after the frames that had arrived. */
  fail(error: TfaasError): void {
    this.#failure = error;
    this.#wake?.();
  }
}
