import type { Call } from "./call.js";
import { currentScope } from "./scope.js";

const unhandled = new Map<Promise<unknown>, { call: Call; reason: unknown }>();

export function trackRejection(promise: Promise<unknown>, isUnhandled: boolean, reason: unknown): void {
  const call = currentScope()?.call;
  if (!isUnhandled) unhandled.delete(promise);
  else if (call) unhandled.set(promise, { call, reason });
}

/** Once the microtasks have run, a rejection that still has no handler fails the call that made it. */
export function failUnhandledRejections(): void {
  for (const { call, reason } of unhandled.values()) call.fail(reason);
  unhandled.clear();
}
