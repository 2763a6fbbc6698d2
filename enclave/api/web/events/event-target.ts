import { DOMException } from "../dom-exception.js";
import { reportError } from "../report-error.js";
import { defineInterface, expectArguments, isObject, toDomString } from "../webidl.js";
import { type AbortSignal, onAbort, toAbortSignal } from "./abort.js";
import { type Event, stateOf } from "./event.js";

export type EventListener = ((event: Event) => unknown) | { handleEvent(event: Event): unknown };

export interface ListenerOptions {
  capture?: boolean;
  once?: boolean;
  passive?: boolean;
  signal?: AbortSignal;
}

interface Listener {
  callback: EventListener;
  capture: boolean;
  once: boolean;
  passive: boolean;
  leaveSignal?: () => void;
}

type Listeners = Map<string, Set<Listener>>;

/** A method by which a subclass learns that a listener came or went. */
export const listenersChanged = Symbol("listenersChanged");

let listenersOf: (target: EventTarget) => Listeners;
let globalListeners: Listeners | undefined;

export class EventTarget {
  #listeners: Listeners | undefined;

  static {
    listenersOf = (target) =>
      target === orGlobal(undefined)
        ? (globalListeners ??= new Map() as Listeners)
        : (target.#listeners ??= new Map() as Listeners);
  }

  addEventListener(type: string, callback: EventListener | null, options: ListenerOptions | boolean = false): void {
    expectArguments(arguments.length, 2);
    const target = orGlobal(this);
    const listeners = listenersOf(target);
    type = toDomString(type);
    const { capture, once, passive, signal } = flatten(options);
    if (signal !== undefined) toAbortSignal(signal);
    if (!isListener(callback) || signal?.aborted || find(listeners, type, callback, capture)) return;
    const listener: Listener = { callback, capture: Boolean(capture), once: Boolean(once), passive: Boolean(passive) };
    listeners.set(type, (listeners.get(type) ?? new Set<Listener>()).add(listener));
    if (signal) listener.leaveSignal = onAbort(signal, () => remove(target, type, listener));
    target[listenersChanged]?.();
  }

  removeEventListener(type: string, callback: EventListener | null, options: ListenerOptions | boolean = false): void {
    expectArguments(arguments.length, 2);
    const target = orGlobal(this);
    const listeners = listenersOf(target);
    type = toDomString(type);
    const { capture } = flatten(options);
    const listener = isListener(callback) && find(listeners, type, callback, capture);
    if (listener) remove(target, type, listener);
  }

  dispatchEvent(event: Event): boolean {
    return dispatch(orGlobal(this), event, false);
  }

  [listenersChanged]?(): void;
}
defineInterface(EventTarget);

/** Dispatches an event of the runtime's own. False if a listener cancelled it. */
export function fireEvent(target: EventTarget, event: Event): boolean {
  return dispatch(target, event, true);
}

export function getEventListeners(target: EventTarget, type: string): EventListener[] {
  return Array.from(listenersOf(target).get(type) ?? [], ({ callback }) => callback);
}

function dispatch(target: EventTarget, event: Event, isTrusted: boolean): boolean {
  const listeners = listenersOf(target);
  const state = stateOf(event);
  if (state.isDispatching) throw new DOMException("The event is already being dispatched", "InvalidStateError");
  Object.assign(state, { target, isTrusted, isDispatching: true });
  for (const capture of [true, false]) {
    if (state.isStopped) break;
    for (const listener of [...(listeners.get(state.type) ?? [])]) {
      if (state.isStoppedImmediately) break;
      if (listener.capture !== capture || !listeners.get(state.type)?.has(listener)) continue;
      if (listener.once) remove(target, state.type, listener);
      state.isInPassiveListener = listener.passive;
      invoke(listener.callback, target, event);
    }
  }
  state.isDispatching = state.isInPassiveListener = state.isStopped = state.isStoppedImmediately = false;
  return !state.isCanceled;
}

function invoke(callback: EventListener, target: EventTarget, event: Event): void {
  try {
    if (typeof callback === "function") callback.call(target, event);
    else callback.handleEvent(event);
  } catch (error) {
    reportError(error);
  }
}

/** A bare `addEventListener(...)` has no `this`, and means the global object. */
function orGlobal(target: EventTarget | undefined): EventTarget {
  return target ?? (globalThis as unknown as EventTarget);
}

function flatten(options: ListenerOptions | boolean): ListenerOptions {
  return isObject(options) ? options : { capture: options };
}

function isListener(callback: unknown): callback is EventListener {
  if (callback === null || callback === undefined) return false;
  if (!isObject(callback)) throw new TypeError("A listener must be a function, or an object with handleEvent()");
  return true;
}

function find(listeners: Listeners, type: string, callback: EventListener, capture: unknown): Listener | undefined {
  const candidates = listeners.get(type)?.values();
  return candidates?.find((listener) => listener.callback === callback && listener.capture === Boolean(capture));
}

function remove(target: EventTarget, type: string, listener: Listener): void {
  const listeners = listenersOf(target);
  const ofType = listeners.get(type);
  if (ofType?.delete(listener) && ofType.size === 0) listeners.delete(type);
  listener.leaveSignal?.();
  target[listenersChanged]?.();
}
