import { type Caller, parseCaller } from "../serve/caller.js";
import { callFunction } from "../serve/hop.js";
import { tagCall } from "../serve/tag.js";
import { type Kv, openKv } from "../state/kv.js";
import { withLease } from "../state/lease.js";
import type { AbortSignal } from "../web/events/abort.js";
import type { Call } from "./call.js";
import { readSecrets } from "./manifest.js";

/** A handler's `ctx`. */
export class Context {
  readonly requestId: string;
  /** Bound, as it is often passed on by itself. */
  readonly waitUntil: (work: unknown) => void;
  readonly #call: Call;
  #caller: Caller | undefined;
  #kv: Kv | undefined;

  constructor(call: Call) {
    this.requestId = call.requestId;
    this.waitUntil = (work) => {
      call.waitUntil(work);
    };
    this.#call = call;
  }

  get caller(): Caller {
    return (this.#caller ??= parseCaller(this.#call.callerLine));
  }

  get signal(): AbortSignal {
    return this.#call.signal;
  }

  get secrets(): Readonly<Record<string, string>> {
    return readSecrets();
  }

  // Getters, so that each can be passed on by itself, and costs nothing unless it is used.
  get call(): (name: unknown, input?: unknown, options?: unknown) => Promise<unknown> {
    return (name, input, options) => callFunction(this.#call, name, input, options);
  }

  get kv(): Kv {
    return (this.#kv ??= openKv(this.#call));
  }

  get lease(): (name: unknown, ttlMs: unknown, work: unknown) => Promise<unknown> {
    return (name, ttlMs, work) => withLease(this.#call, name, ttlMs, work);
  }

  get tag(): (text: unknown) => void {
    return (text) => {
      tagCall(this.#call, text);
    };
  }

  /** Workers' apps call this. There is no origin behind a function to pass a request through to. */
  passThroughOnException(): undefined {
    return undefined;
  }
}
