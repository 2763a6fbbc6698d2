// `_events` has Node's own layout, a listener or an array of them for each name, as packages reach into it.
import { asPlainConstructor } from "./define.js";
import { codedError, expectFunction, expectNumber, outOfRange } from "./errors.js";
import { inspect } from "./util/inspect.js";

export type EventName = string | symbol;
export type Listener = (...args: never[]) => unknown;
/** A listener for one time is wrapped, and `listener` is the original. */
type Stored = Listener & { listener?: Listener };
type Events = Record<EventName, Stored | Stored[] | undefined>;

const errorMonitor = Symbol("events.errorMonitor");
const captureRejectionSymbol = Symbol.for("nodejs.rejection");
const captures = Symbol("captures");

class EventEmitter {
  static defaultMaxListeners = 10;
  static captureRejections = false;
  static readonly errorMonitor = errorMonitor;
  static readonly captureRejectionSymbol = captureRejectionSymbol;

  // Any of these may be missing, as a subclass need not call the constructor.
  declare _events: Events | undefined;
  declare _eventsCount: number;
  declare _maxListeners: number | undefined;
  declare [captures]?: boolean;
  declare [captureRejectionSymbol]?: (error: unknown, name: EventName, ...args: unknown[]) => void;
  declare on: (name: EventName, listener: Listener) => this;
  declare off: (name: EventName, listener: Listener) => this;

  static init(this: EventEmitter, options?: { captureRejections?: boolean }): void {
    if (!this._events || this._events === (Object.getPrototypeOf(this) as EventEmitter | null)?._events) reset(this);
    this._maxListeners ??= undefined;
    if (options?.captureRejections ?? Emitter.captureRejections) this[captures] = true;
  }

  /** Only remembered: there is no warning of a leak. */
  setMaxListeners(count: number): this {
    expectNumber(count, "setMaxListeners");
    if (!(count >= 0)) throw outOfRange("setMaxListeners", ">= 0", count);
    this._maxListeners = count;
    return this;
  }

  getMaxListeners(): number {
    return this._maxListeners ?? Emitter.defaultMaxListeners;
  }

  emit(name: EventName, ...args: unknown[]): boolean {
    if (name === "error" && this._events?.[errorMonitor]) this.emit(errorMonitor, ...args);
    const stored = this._events?.[name];
    if (!stored) {
      if (name === "error") throw asUnhandled(args[0]);
      return false;
    }
    if (typeof stored === "function") notify(this, stored, name, args);
    else for (const listener of stored.slice()) notify(this, listener, name, args);
    return true;
  }

  addListener(name: EventName, listener: Listener): this {
    return add(this, name, listener, "push");
  }

  prependListener(name: EventName, listener: Listener): this {
    return add(this, name, listener, "unshift");
  }

  once(name: EventName, listener: Listener): this {
    this.on(name, wrapForOnce(this, name, listener));
    return this;
  }

  prependOnceListener(name: EventName, listener: Listener): this {
    this.prependListener(name, wrapForOnce(this, name, listener));
    return this;
  }

  removeListener(name: EventName, listener: Listener): this {
    expectFunction(listener, "listener");
    const list = storedFor(this, name);
    const index = list.findLastIndex((each) => each === listener || each.listener === listener);
    if (!this._events || index < 0) return this;
    const [removed] = list.splice(index, 1);
    if (list.length > 0) this._events[name] = list.length === 1 ? list[0] : list;
    else forget(this, name);
    if (this._events.removeListener) this.emit("removeListener", name, removed?.listener ?? listener);
    return this;
  }

  removeAllListeners(...names: [name?: EventName]): this {
    if (names.length === 0) {
      const others = Reflect.ownKeys(this._events ?? {}).filter((name) => name !== "removeListener");
      if (this._events?.removeListener) for (const name of [...others, "removeListener"]) this.removeAllListeners(name);
      reset(this);
      return this;
    }
    const [name = "undefined"] = names;
    if (!this._events?.removeListener) forget(this, name);
    else for (const listener of storedFor(this, name).reverse()) this.removeListener(name, listener);
    return this;
  }

  listeners(name: EventName): Listener[] {
    return storedFor(this, name).map((each) => each.listener ?? each);
  }

  rawListeners(name: EventName): Listener[] {
    return storedFor(this, name);
  }

  listenerCount(name: EventName, listener?: Listener): number {
    if (listener) return storedFor(this, name).filter((each) => each === listener || each.listener === listener).length;
    const stored = this._events?.[name];
    return typeof stored === "function" ? 1 : (stored?.length ?? 0);
  }

  eventNames(): EventName[] {
    return Reflect.ownKeys(this._events ?? {});
  }
}

function reset(emitter: EventEmitter): Events {
  emitter._eventsCount = 0;
  return (emitter._events = Object.create(null) as Events);
}

function forget(emitter: EventEmitter, name: EventName): void {
  if (emitter._events?.[name] && Reflect.deleteProperty(emitter._events, name)) emitter._eventsCount--;
}

/** A copy, which the caller may change. */
function storedFor(emitter: EventEmitter, name: EventName): Stored[] {
  const stored = emitter._events?.[name];
  return typeof stored === "function" ? [stored] : (stored?.slice() ?? []);
}

function add<Target extends EventEmitter>(
  emitter: Target,
  name: EventName,
  listener: Listener,
  end: "push" | "unshift",
): Target {
  expectFunction(listener, "listener");
  if (emitter._events?.newListener) emitter.emit("newListener", name, (listener as Stored).listener ?? listener);
  const events = emitter._events ?? reset(emitter);
  const stored = events[name];
  if (stored) {
    (events[name] = typeof stored === "function" ? [stored] : stored)[end](listener);
  } else {
    events[name] = listener;
    emitter._eventsCount++;
  }
  return emitter;
}

function wrapForOnce(emitter: EventEmitter, name: EventName, listener: Listener): Stored {
  expectFunction(listener, "listener");
  let hasRun = false;
  const wrapper = (...args: unknown[]): unknown => {
    if (hasRun) return undefined;
    hasRun = true;
    emitter.removeListener(name, wrapper);
    return Reflect.apply(listener, emitter, args);
  };
  wrapper.listener = listener;
  return wrapper;
}

function notify(emitter: EventEmitter, listener: Listener, name: EventName, args: unknown[]): void {
  const result = Reflect.apply(listener, emitter, args) as Partial<PromiseLike<unknown>> | null | undefined;
  // A listener of "error" that rejects must not be told of that in turn.
  if (!emitter[captures] || name === "error") return;
  result?.then?.(undefined, (error: unknown) => {
    if (emitter[captureRejectionSymbol]) emitter[captureRejectionSymbol](error, name, ...args);
    else emitter.emit("error", error);
  });
}

function asUnhandled(context: unknown): Error {
  if (context instanceof Error) return context;
  return Object.assign(codedError(Error, "ERR_UNHANDLED_ERROR", `Unhandled error. (${inspect(context)})`), { context });
}

const Emitter = asPlainConstructor(EventEmitter, function (this: EventEmitter, options?: object) {
  Emitter.init.call(this, options);
});
Object.assign(Emitter.prototype, {
  on: Reflect.get(Emitter.prototype, "addListener"),
  off: Reflect.get(Emitter.prototype, "removeListener"),
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,
});

type Emitter = EventEmitter;
export { Emitter as EventEmitter };
