import type { AbortSignal } from "../web/events/abort.js";
import type { Call } from "./call.js";
import { readSecrets } from "./manifest.js";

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

  get secrets(): Readonly<Record<string, string>> {
    return readSecrets();
  }

  /** Workers' apps call this. There is no origin behind a function to pass a request through to. */
  passThroughOnException(): undefined {
    return undefined;
  }
}
