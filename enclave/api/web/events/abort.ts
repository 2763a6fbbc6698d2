import { Timer } from "../../core/timers.js";
import { DOMException } from "../dom-exception.js";
import { defineInterface, expectInternal, internal, isObject, toSequence } from "../webidl.js";
import { type EventHandler, HandlerSlot } from "./event-handler.js";
import { EventTarget, fireEvent, getEventListeners, listenersChanged } from "./event-target.js";
import { Event } from "./event.js";

const maxTimerMs = 2 ** 31 - 1;

export let isAbortSignal: (value: unknown) => value is AbortSignal;
/** Runs `action` when the signal aborts, before any listener. Gives a function that takes it back. */
export let onAbort: (signal: AbortSignal, action: () => void) => () => void;
let abort: (signal: AbortSignal, reason: unknown) => void;

export class AbortSignal extends EventTarget {
  /** Never `undefined` once aborted. */
  #reason: unknown;
  #actions: Set<() => void> | undefined;
  /** Only for a signal from `any`. Sources are never such signals themselves. */
  #sources: Set<AbortSignal> | undefined;
  /** Weak, as one long-lived signal is often combined with a new one for each call. */
  #dependents: Set<WeakRef<AbortSignal>> | undefined;
  #pruneAtSize = 16;
  /** The dependents that someone waits on, which must stay though nothing else holds them. */
  #observed: Set<AbortSignal> | undefined;
  #onabort: HandlerSlot | undefined;

  static {
    isAbortSignal = (value) => isObject(value) && #reason in value;
    abort = (signal, reason) => signal.#abort(reason);
    onAbort = (signal, action) => {
      (signal.#actions ??= new Set()).add(action);
      signal.#updateObserved();
      return () => {
        signal.#actions?.delete(action);
        signal.#updateObserved();
      };
    };
  }

  constructor(key: unknown = undefined) {
    expectInternal(key);
    super();
  }

  static abort(reason: unknown = undefined): AbortSignal {
    const signal = new AbortSignal(internal);
    signal.#abort(reason);
    return signal;
  }

  static timeout(delayMs: number): AbortSignal {
    delayMs = Math.trunc(+delayMs);
    if (!Number.isSafeInteger(delayMs) || delayMs < 0) throw new TypeError("The delay must be 0 or more milliseconds");
    const signal = new AbortSignal(internal);
    const expire = () => signal.#abort(new DOMException("The operation was aborted due to timeout", "TimeoutError"));
    new Timer(expire, [], Math.min(Math.max(delayMs, 1), maxTimerMs));
    return signal;
  }

  static any(signals: Iterable<AbortSignal>): AbortSignal {
    const given = toSequence(signals).map(toAbortSignal);
    const aborted = given.find((signal) => signal.#reason !== undefined);
    if (aborted) return AbortSignal.abort(aborted.#reason);
    const signal = new AbortSignal(internal);
    signal.#sources = new Set(given.flatMap((source) => [...(source.#sources ?? [source])]));
    for (const source of signal.#sources) source.#addDependent(signal);
    return signal;
  }

  get aborted(): boolean {
    return this.#reason !== undefined;
  }

  get reason(): unknown {
    return this.#reason;
  }

  throwIfAborted(): void {
    if (this.#reason !== undefined) throw this.#reason as Error;
  }

  get onabort(): EventHandler {
    return this.#onabort?.handler ?? null;
  }

  set onabort(handler: EventHandler) {
    (this.#onabort ??= new HandlerSlot(this, "abort")).handler = handler;
  }

  override [listenersChanged](): void {
    this.#updateObserved();
  }

  #abort(reason: unknown = new DOMException("This operation was aborted", "AbortError")): void {
    if (this.#reason !== undefined) return;
    const dependents = Array.from(this.#dependents ?? [], (dependent) => dependent.deref() ?? []).flat();
    const signals = [this, ...dependents.filter((dependent) => dependent.#reason === undefined)];
    this.#dependents = undefined;
    for (const signal of signals) signal.#reason = reason;
    for (const signal of signals) {
      for (const action of signal.#actions ?? []) action();
      signal.#actions = undefined;
      signal.#updateObserved();
      fireEvent(signal, new Event("abort"));
    }
  }

  #addDependent(signal: AbortSignal): void {
    const dependents = (this.#dependents ??= new Set()).add(new WeakRef(signal));
    if (dependents.size < this.#pruneAtSize) return;
    for (const dependent of dependents) if (dependent.deref()?.aborted !== false) dependents.delete(dependent);
    this.#pruneAtSize = 16 + 2 * dependents.size;
  }

  #updateObserved(): void {
    if (!this.#sources) return;
    const isObserved = !this.aborted && (this.#actions?.size || getEventListeners(this, "abort").length);
    for (const source of this.#sources) {
      if (isObserved) (source.#observed ??= new Set()).add(this);
      else source.#observed?.delete(this);
    }
  }
}
defineInterface(AbortSignal);

export class AbortController {
  readonly #signal = new AbortSignal(internal);

  get signal(): AbortSignal {
    return this.#signal;
  }

  abort(reason: unknown = undefined): void {
    abort(this.#signal, reason);
  }
}
defineInterface(AbortController);

export function toAbortSignal(value: unknown): AbortSignal {
  if (!isAbortSignal(value)) throw new TypeError("Expected an AbortSignal");
  return value;
}
