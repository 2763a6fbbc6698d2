import { callFunction } from "../serve/hop.js";
import { tagCall } from "../serve/tag.js";
import type { AbortSignal } from "../web/events/abort.js";
import type { Call } from "./call.js";

/** A handler's `ctx`. */
export class Context {
  readonly requestId: string;
  /** Bound, as it is often passed on by itself. */
  readonly waitUntil: (work: unknown) => void;
  readonly #call: Call;

  constructor(call: Call) {
    this.requestId = call.requestId;
    this.waitUntil = (work) => {
      call.waitUntil(work);
    };
    this.#call = call;
  }

  get signal(): AbortSignal {
    return this.#call.signal;
  }

  // Getters, so that each can be passed on by itself, and costs nothing unless it is used.
  get call(): (name: unknown, input?: unknown) => Promise<unknown> {
    return (name, input) => callFunction(this.#call, name, input);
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
