import type { Call } from "./call.js";

/** What running code belongs to. The engine carries it across `await`, and timers carry it to their callbacks. */
export interface Scope {
  readonly call?: Call | undefined;
  /** Each AsyncLocalStorage's value. */
  readonly stores?: ReadonlyMap<object, unknown>;
  /** The leases that fence its writes: each one's token, by its name as the enclave has it. */
  readonly leases?: ReadonlyMap<string, number>;
}

export const currentScope = natives.getContinuationPreservedEmbedderData as () => Scope | undefined;
export const enterScope: (scope: Scope | undefined) => void = natives.setContinuationPreservedEmbedderData;
