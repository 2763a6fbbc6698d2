// The global object's part as an event target. It does not inherit from EventTarget, which every isolate would
// then have to load.
import { ErrorEvent } from "./error-event.js";
import { EventTarget, fireEvent } from "./event-target.js";
import type { Event } from "./event.js";
import { PromiseRejectionEvent } from "./promise-rejection-event.js";

// eslint-disable-next-line @typescript-eslint/unbound-method -- with no `this`, they act on the global object
export const { addEventListener, removeEventListener, dispatchEvent } = EventTarget.prototype;

export const onerror = null;
export const onunhandledrejection = null;
export const onrejectionhandled = null;

// The handlers are plain properties, which may be set before this module loads.
for (const type of ["error", "unhandledrejection", "rejectionhandled"]) {
  addEventListener(type, (event) => {
    const handler: unknown = Reflect.get(globalThis, `on${type}`);
    if (typeof handler !== "function") return;
    const isError = type === "error" && event instanceof ErrorEvent;
    const args = isError ? [event.message, event.filename, event.lineno, event.colno, event.error] : [event];
    // `onerror` cancels with true, and every other handler with false.
    if (Reflect.apply(handler, globalThis, args) === isError) event.preventDefault();
  });
}

/** False if a listener cancelled it. */
export function fireGlobalEvent(event: Event): boolean {
  return fireEvent(globalThis as unknown as EventTarget, event);
}

/** False if a listener cancelled it. */
export function fireRejectionEvent(
  type: "unhandledrejection" | "rejectionhandled",
  promise: object,
  reason: unknown,
): boolean {
  return fireGlobalEvent(
    new PromiseRejectionEvent(type, { cancelable: type === "unhandledrejection", promise, reason }),
  );
}
