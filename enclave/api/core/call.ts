import { logUncaught } from "../web/console/output.js";
import { DOMException } from "../web/dom-exception.js";
import { AbortController, type AbortSignal } from "../web/events/abort.js";
import { describeThrown } from "./describe-thrown.js";
import { Exchange, exchanges } from "./exchange.js";
import { type Data, EffectKind, EventKind } from "./protocol.js";
import { Refusal } from "./refusal.js";

const { emit } = natives;
// Taken now, as a function's code may replace what is on the globals.
export const { now } = Date;

/** One call, from its input to its result, and on through what it asked to wait for. */
export class Call extends Exchange {
  readonly startedAtMs = now();
  /** Whether its input was too large or too slow to come with it, and so may still be being read. */
  hasOpenInput = false;
  #hasResult = false;
  #waitCount = 0;
  #controller: AbortController | undefined;
  #abortReason: DOMException | undefined;
  #cleanups: Set<() => void> | undefined;

  constructor(
    id: number,
    readonly requestId: string,
    /** For `parseCaller`. */
    readonly callerLine: string,
  ) {
    super(id);
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#abortReason) this.#controller.abort(this.#abortReason);
    return this.#controller.signal;
  }

  get isOver(): boolean {
    return !exchanges.has(this.id);
  }

  waitUntil(work: unknown): void {
    if (this.isOver) throw new TypeError("ctx.waitUntil was called after its call had ended");
    if (this.#waitCount++ === 0) emit(EffectKind.Linger, this.id, 0, "");
    const done = () => {
      if (--this.#waitCount > 0) return;
      emit(EffectKind.Forget, this.id, 0, "");
      if (this.#hasResult) this.#close();
    };
    // Its failure is its own: the caller's result does not depend on it.
    Promise.resolve(work).then(done, (error: unknown) => {
      logUncaught(error, this);
      done();
    });
  }

  /** Runs `cleanup` when the call is over. Returns a way to take that back. */
  whenOver(cleanup: () => void): () => void {
    (this.#cleanups ??= new Set()).add(cleanup);
    return () => this.#cleanups?.delete(cleanup);
  }

  /** Gives the result, or ends its stream. The status and header lines are for a whole response. */
  end(output: Data, status = 0, headerLines = ""): void {
    this.#finish(EffectKind.End, status, headerLines, output);
  }

  fail(thrown: unknown): void {
    if (thrown instanceof Refusal) {
      this.#finish(EffectKind.Refuse, thrown.code, thrown.message, thrown.hasRun ? "ran" : "");
    } else if (!this.#hasResult) {
      const { message, stack } = describeThrown(thrown);
      this.#finish(EffectKind.Throw, thrown === this.#abortReason ? 1 : 0, message, stack);
    } else if (thrown !== this.#abortReason) {
      logUncaught(thrown, this);
    }
  }

  override onEvent(kind: EventKind, number: number, text: string, data: Data): void {
    if (kind === EventKind.Abort) {
      this.#abort(new DOMException(text, "AbortError"));
    } else if (kind === EventKind.Expire) {
      this.#hasResult = true;
      this.#abort(new DOMException("The call ran out of time", "TimeoutError"));
      this.#close();
    } else {
      super.onEvent(kind, number, text, data);
    }
  }

  #abort(reason: DOMException): void {
    this.#abortReason ??= reason;
    this.break(reason);
    this.#controller?.abort(reason);
  }

  #finish(kind: EffectKind, number: number, text: string, data: Data): void {
    if (this.#hasResult) return;
    this.#hasResult = true;
    emit(kind, this.id, number, text, data);
    if (this.hasOpenInput || this.onBreak)
      this.break(new TypeError("The call has been answered, so its streams have ended"));
    if (this.#waitCount === 0) this.#close();
  }

  #close(): void {
    exchanges.delete(this.id);
    if (this.#cleanups) for (const cleanup of this.#cleanups) cleanup();
  }
}
