import { logUncaught } from "../web/console/output.js";
import { fireRejectionEvent } from "../web/events/global.js";
import type { Call } from "./call.js";
import { currentScope, enterScope } from "./scope.js";

interface Rejection {
  call: Call | undefined;
  reason: unknown;
}

const unhandled = new Map<Promise<unknown>, Rejection>();
const reported = new WeakMap<Promise<unknown>, Rejection>();
const handledLate = new Map<Promise<unknown>, Rejection>();

export function trackRejection(promise: Promise<unknown>, isUnhandled: boolean, reason: unknown): void {
  const call = currentScope()?.call;
  const earlier = reported.get(promise);
  if (earlier) handledLate.set(promise, earlier);
  else if (!isUnhandled) unhandled.delete(promise);
  else unhandled.set(promise, { call, reason });
}

/** Once the microtasks have run, a rejection that still has no handler fails its call, unless a listener cancels it. */
export function failUnhandledRejections(): void {
  for (const [promise, { call, reason }] of take(unhandled)) {
    enterScope({ call });
    if (fireRejectionEvent("unhandledrejection", promise, reason)) {
      if (call) call.fail(reason);
      else logUncaught(reason, undefined);
    }
    reported.set(promise, { call, reason });
  }
  for (const [promise, { call, reason }] of take(handledLate)) {
    enterScope({ call });
    fireRejectionEvent("rejectionhandled", promise, reason);
  }
  enterScope(undefined);
}

function take(rejections: Map<Promise<unknown>, Rejection>): [Promise<unknown>, Rejection][] {
  const taken = [...rejections];
  rejections.clear();
  return taken;
}
