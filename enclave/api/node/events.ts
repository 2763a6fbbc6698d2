import { AsyncResource } from "./async-hooks.js";
import { withLazy } from "./define.js";
import { abortError, invalidType } from "./errors.js";
import { EventEmitter as Emitter, type EventName, type Listener } from "./event-emitter.js";

export type EventEmitter = Emitter;
export const EventEmitter = Emitter;

interface Target {
  addEventListener(name: string, listener: Listener): void;
  removeEventListener(name: string, listener: Listener): void;
}
export type Signal = Target & { readonly aborted: boolean; readonly reason: unknown };
type Source = EventEmitter | Target;

/** Listens to either kind of source, until what it gives is disposed of. */
function listen(source: Source, name: EventName, listener: Listener): Disposable {
  if (typeof (source as Partial<EventEmitter> | undefined)?.on === "function") {
    const emitter = source as EventEmitter;
    emitter.on(name, listener);
    return { [Symbol.dispose]: () => emitter.removeListener(name, listener) };
  }
  const target = source as Target;
  if (!("addEventListener" in Object(target))) throw invalidType("emitter", "an instance of EventEmitter", source);
  target.addEventListener(name as string, listener);
  return { [Symbol.dispose]: () => target.removeEventListener(name as string, listener) };
}

/** Listens for an event, and for whatever ends the wait for it with an error. */
function watch(
  source: Source,
  name: EventName,
  signal: Signal | undefined,
  onEvent: Listener,
  onError: (error: Error) => void,
): DisposableStack {
  if (signal?.aborted) throw abortError(signal);
  const listeners = new DisposableStack();
  listeners.use(listen(source, name, onEvent));
  if (name !== "error" && "on" in source) listeners.use(listen(source, "error", onError));
  if (signal) listeners.use(listen(signal, "abort", () => onError(abortError(signal))));
  return listeners;
}

export function once(source: Source, name: EventName, options: { signal?: Signal } = {}): Promise<unknown[]> {
  return new Promise((resolve, reject) => {
    const onEvent = (...args: unknown[]) => {
      listeners.dispose();
      resolve(args);
    };
    const listeners = watch(source, name, options.signal, onEvent, (error) => {
      listeners.dispose();
      reject(error);
    });
  });
}

interface OnOptions {
  signal?: Signal;
  close?: EventName[];
  highWaterMark?: number;
  lowWaterMark?: number;
}

export function on(source: Source, name: EventName, options: OnOptions = {}): AsyncIterableIterator<unknown[]> {
  const { signal, close = [], highWaterMark = Infinity, lowWaterMark = 1 } = options;
  const flow = source as { pause?: () => void; resume?: () => void };
  const events: unknown[][] = [];
  const readers: PromiseWithResolvers<IteratorResult<unknown[]>>[] = [];
  let failure: { error: unknown } | undefined;
  let isPaused = false;

  const serve = () => {
    while (events.length > 0 || listeners.disposed) {
      const reader = readers.shift();
      if (!reader) break;
      const value = events.shift();
      if (value) reader.resolve({ value, done: false });
      else if (!failure) reader.resolve({ value, done: true });
      else reader.reject(failure.error);
      if (!value) failure = undefined;
    }
    if (isPaused ? events.length >= lowWaterMark : events.length <= highWaterMark) return;
    isPaused = !isPaused;
    flow[isPaused ? "pause" : "resume"]?.();
  };
  const finish = (failed?: { error: unknown }) => {
    failure ??= failed;
    listeners.dispose();
    serve();
    return Promise.resolve({ value: undefined, done: true } as const);
  };
  const onEvent = (...args: unknown[]) => {
    events.push(args);
    serve();
  };
  const listeners = watch(source, name, signal, onEvent, (error) => void finish({ error }));
  for (const each of close) listeners.use(listen(source, each, () => finish()));

  return {
    next() {
      const reader = Promise.withResolvers<IteratorResult<unknown[]>>();
      readers.push(reader);
      serve();
      return reader.promise;
    },
    return: () => finish(),
    throw: (error: unknown) => finish({ error }),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

export function addAbortListener(signal: Signal, listener: () => void): Disposable {
  if (!("aborted" in Object(signal))) throw invalidType("signal", "an instance of AbortSignal", signal);
  if (signal.aborted) void Promise.resolve().then(() => listener());
  return listen(signal, "abort", listener);
}

function setMaxListeners(count = EventEmitter.defaultMaxListeners, ...sources: Source[]): void {
  if (sources.length === 0) EventEmitter.defaultMaxListeners = count;
  for (const source of sources) if ("on" in source) source.setMaxListeners(count);
}

const defineAsyncEmitter = () =>
  class EventEmitterAsyncResource extends EventEmitter {
    readonly asyncResource = new AsyncResource("EventEmitterAsyncResource");

    override emit(name: EventName, ...args: unknown[]): boolean {
      return this.asyncResource.runInAsyncScope(() => super.emit(name, ...args));
    }

    emitDestroy(): void {
      this.asyncResource.emitDestroy();
    }
  };

export default withLazy(
  Object.assign(EventEmitter, {
    EventEmitter,
    usingDomains: false,
    once,
    on,
    addAbortListener,
    setMaxListeners,
    getMaxListeners: (source: Source) => ("on" in source ? source.getMaxListeners() : EventEmitter.defaultMaxListeners),
    getEventListeners: (emitter: EventEmitter, name: EventName) => emitter.listeners(name),
    listenerCount: (emitter: EventEmitter, name: EventName) => emitter.listenerCount(name),
  }),
  { EventEmitterAsyncResource: defineAsyncEmitter },
);
