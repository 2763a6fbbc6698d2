import { TfaasError } from "../errors.js";

const MAX_TIMEOUT_MS = 2 ** 31 - 1;

// One listener for each signal, as Node warns of a leak when more than ten calls listen to the same one.
const waiters = new WeakMap<AbortSignal, Set<() => void>>();

/** Runs `callback` when `signal` aborts. Gives the function that stops waiting. */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  const callbacks = waiters.get(signal) ?? listenTo(signal);
  callbacks.add(callback);
  return () => callbacks.delete(callback);
}

function listenTo(signal: AbortSignal): Set<() => void> {
  const callbacks = new Set<() => void>();
  waiters.set(signal, callbacks);
  signal.addEventListener("abort", () => callbacks.forEach((callback) => callback()), { once: true });
  return callbacks;
}

export function abortError(signal: AbortSignal, mayHaveRun: boolean): TfaasError {
  const cause: unknown = signal.reason;
  const isTimeout = (Object(cause) as { name?: unknown }).name === "TimeoutError";
  const what = isTimeout ? "No reply came within the time that the caller allowed." : "The caller aborted the request.";
  const nextStep = mayHaveRun ? "It may have run, so repeat it only if that is safe." : "It is safe to try again.";
  return new TfaasError(isTimeout ? "TIMEOUT" : "UNAVAILABLE", `${what} ${nextStep}`, { cause, mayHaveRun });
}

/** Stops waiting for `promise` when `signal` aborts, and leaves the work behind it to others. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (signal === undefined) return promise;
  return new Promise((resolve, reject) => {
    const abort = () => reject(abortError(signal, false));
    if (signal.aborted) abort();
    promise.finally(onAbort(signal, abort)).then(resolve, reject);
  });
}

/** The lifetime of some work: a signal that follows the caller's, and also aborts after `timeoutMs`. */
export class CallScope {
  readonly #controller = new AbortController();
  readonly #timer: NodeJS.Timeout | undefined;
  readonly #stopFollowing: (() => void) | undefined;

  constructor(timeoutMs: number | undefined, signal: AbortSignal | undefined) {
    if (timeoutMs !== undefined && !(typeof timeoutMs === "number" && timeoutMs > 0 && timeoutMs <= MAX_TIMEOUT_MS)) {
      throw new TfaasError("BAD_INPUT", `timeoutMs is ${timeoutMs}. Give a number from 1 to ${MAX_TIMEOUT_MS}.`);
    }
    if (signal?.aborted) throw abortError(signal, false);
    this.#stopFollowing = signal && onAbort(signal, () => this.cancel(signal.reason));
    if (timeoutMs === undefined) return;
    // The work keeps Node alive while it waits. A body that has arrived, and that nobody reads, must not.
    const expire = () => this.cancel(new DOMException(`${timeoutMs} ms passed`, "TimeoutError"));
    this.#timer = setTimeout(expire, timeoutMs);
    // A browser's timer is a number.
    if (typeof this.#timer === "object") this.#timer.unref();
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Gives up whatever is left of the work. */
  cancel(reason: unknown = "cancelled"): void {
    this.release();
    this.#controller.abort(reason);
  }

  /** For work that has ended by itself. */
  release(): void {
    clearTimeout(this.#timer);
    this.#stopFollowing?.();
  }
}

/** Runs `work` with a signal that follows `signal`, and also aborts after `timeoutMs`. */
export async function withTimeout<T>(
  timeoutMs: number,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const scope = new CallScope(timeoutMs, signal);
  try {
    return await work(scope.signal);
  } finally {
    scope.release();
  }
}

export function closedError(mayHaveRun: boolean): TfaasError {
  const message = "The client was closed. Await its calls before close(), or call connect() for a new one.";
  return new TfaasError("UNAVAILABLE", message, { mayHaveRun });
}

/** Ends early if one of the signals aborts. */
export async function pause(delayMs: number, ...signals: (AbortSignal | undefined)[]): Promise<void> {
  if (signals.some((signal) => signal?.aborted)) return;
  await new Promise<void>((resolve) => {
    const end = () => {
      clearTimeout(timer);
      for (const stop of stops) stop?.();
      resolve();
    };
    const timer = setTimeout(end, delayMs);
    const stops = signals.map((signal) => signal && onAbort(signal, end));
  });
}
