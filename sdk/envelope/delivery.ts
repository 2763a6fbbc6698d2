import type { Checkpoint } from "../../generated/tfaas/channel_pb.js";
import { checkpointsIn, subjectOf } from "../channel/checkpoints.js";
import { costOf, WINDOW_COST } from "../channel/credit.js";
import { Exchange, type Answer, type Request } from "../channel/exchange.js";
import { reasonOf, TfaasError } from "../errors.js";
import { ReplyReader, type Reply, type RequestMessage } from "../protocol/frames.js";
import { openChunks, type ReplyKey } from "./format.js";
import { REQUEST_ID } from "./request.js";

/** Sends the envelope, if that has yet to be done, and gives the bytes of its reply. */
export type Post = (signal: AbortSignal) => Promise<AsyncIterator<Uint8Array>>;

const NOT_FINAL = ["credit", "streamStart", "chunk"];

/** One envelope's reply, read no faster than its caller reads. It does for its exchange what a connection would. */
export class Delivery {
  /** The last of each that the enclave sent. They extend those presented only once the request itself has an answer. */
  readonly checkpoints = new Map<string, Checkpoint>();
  readonly deletedStateIds: Uint8Array[] = [];
  /** Resolves, and never rejects, once nothing more will be read. */
  readonly ended: Promise<void>;
  readonly #exchange: Exchange;
  readonly #reading = new AbortController();
  #unreadCost = 0;
  #wake: (() => void) | undefined;

  constructor({ message, readOnly }: Request, key: ReplyKey, post: Post, signal: AbortSignal | undefined) {
    const carrier = { send: (sent: RequestMessage) => this.#takeCredit(sent), forget: () => this.#stop() };
    this.#exchange = new Exchange({ message, readOnly }, carrier, signal);
    this.#exchange.markSent();
    this.ended = this.#read(key, post).catch((cause: unknown) => this.fail((mayHaveRun) => lost(cause, mayHaveRun)));
  }

  get answer(): Promise<Answer> {
    return this.#exchange.answer;
  }

  /** Does nothing once it has ended. */
  fail(failure: (mayHaveRun: boolean) => TfaasError): void {
    if (!this.#reading.signal.aborted) this.#exchange.fail(failure);
  }

  async #read(key: ReplyKey, post: Post): Promise<void> {
    const { signal } = this.#reading;
    const reader = new ReplyReader();
    let final: Reply | undefined;
    for await (const plaintext of openChunks(key, await post(signal))) {
      for (const reply of reader.read(plaintext)) {
        const { id, deletedStateId, reply: message } = reply.frame;
        for (const told of checkpointsIn(reply.frame)) this.checkpoints.set(subjectOf(told), told);
        if (deletedStateId.length > 0) this.deletedStateIds.push(deletedStateId);
        if (id !== REQUEST_ID && id !== 0) continue;
        if (NOT_FINAL.includes(message.case ?? "")) await this.#pass(reply);
        else final ??= reply;
        if (signal.aborted) return;
      }
    }
    // Only now, as the end has been authenticated.
    if (final === undefined) throw new RangeError("it has no result");
    if (!signal.aborted) this.#exchange.receive(final);
  }

  async #pass(reply: Reply): Promise<void> {
    const { signal } = this.#reading;
    while (this.#unreadCost >= WINDOW_COST && !signal.aborted) await new Promise<void>((wake) => (this.#wake = wake));
    if (signal.aborted) return;
    if (reply.frame.reply.case === "chunk") this.#unreadCost += costOf(reply.payload);
    this.#exchange.receive(reply);
  }

  #takeCredit(message: RequestMessage): void {
    if (message.case === "credit") this.#unreadCost -= message.value.cost ?? 0;
    this.#wake?.();
  }

  /** Ending the HTTP request is what cancels the call. */
  #stop(): void {
    this.#reading.abort();
    this.#wake?.();
  }
}

/** Whatever is not sealed may be a proxy's lie, so it never shows that the call did not run. */
function lost(cause: unknown, mayHaveRun: boolean): TfaasError {
  const what = cause instanceof TfaasError ? cause.message : `The reply was refused: ${reasonOf(cause)}.`;
  const nextStep = mayHaveRun ? "The request may have run, so repeat it only if that is safe." : "Try again.";
  return new TfaasError("UNAVAILABLE", `${what} ${nextStep}`, { cause, mayHaveRun });
}
