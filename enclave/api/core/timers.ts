// The scheduler keeps one alarm for an instance. All other timers wait here, inside the function's own memory.
import { reportError } from "../web/report-error.js";
import { type Call, now } from "./call.js";
import { EffectKind } from "./protocol.js";
import { currentScope, enterScope } from "./scope.js";
import { type Queued, TimerQueue } from "./timer-queue.js";

const maxDelayMs = 2 ** 31 - 1;
const queue = new TimerQueue<Timer>();
const timersById = new Map<number, Timer>();
let counter = 0;

/** Both the object that Node's packages expect, and the number that the web's do. */
export class Timer implements Queued {
  readonly id = ++counter;
  readonly scope = currentScope();
  dueMs = 0;
  order = 0;
  index = -1;
  #isClosed = false;
  #hasRef = true;

  constructor(
    readonly callback: unknown,
    readonly args: unknown[],
    readonly delayMs: number,
    readonly repeats = false,
  ) {
    if (typeof callback !== "function") throw new TypeError("A timer's callback must be a function");
    this.refresh();
  }

  refresh(): this {
    if (this.#isClosed) return this;
    queue.remove(this);
    this.dueMs = now() + this.delayMs;
    this.order = ++counter;
    timersById.set(this.id, this);
    queue.add(this);
    if (queue.first === this) setAlarm();
    return this;
  }

  // The alarm may now be early, which is harmless.
  close(): this {
    this.#isClosed = true;
    dequeue(this);
    return this;
  }

  // No timer keeps an instance alive, so these only remember what they were told.
  ref(): this {
    this.#hasRef = true;
    return this;
  }

  unref(): this {
    this.#hasRef = false;
    return this;
  }

  hasRef(): boolean {
    return this.#hasRef;
  }

  [Symbol.toPrimitive](): number {
    return this.id;
  }
}

function dequeue(timer: Timer): void {
  timersById.delete(timer.id);
  queue.remove(timer);
}

function clear(timer: unknown): void {
  (timer instanceof Timer ? timer : timersById.get(Number(timer)))?.close();
}

function setAlarm(): void {
  const { first } = queue;
  natives.emit(EffectKind.WakeAt, first?.scope?.call?.id ?? 0, first?.dueMs ?? -1, "");
}

function toDelayMs(delay: unknown): number {
  const delayMs = Math.ceil(Number(delay));
  return delayMs >= 1 && delayMs <= maxDelayMs ? delayMs : 1;
}

/** Runs one timer at most, as the microtasks that it queues must run before the next. */
export function runDueTimer(): void {
  const timer = queue.first;
  if (timer && timer.dueMs <= now()) {
    if (timer.repeats) timer.refresh();
    else dequeue(timer);
    enterScope(timer.scope);
    try {
      Reflect.apply(timer.callback as () => void, timer, timer.args);
    } catch (error) {
      reportError(error);
    }
  }
  setAlarm();
}

export function clearTimersOf(call: Call): void {
  for (const timer of queue.filter(({ scope }) => scope?.call === call)) timer.close();
}

export const timerGlobals = {
  setTimeout: (callback: unknown, delay?: unknown, ...args: unknown[]) => new Timer(callback, args, toDelayMs(delay)),
  setInterval: (callback: unknown, delay?: unknown, ...args: unknown[]) =>
    new Timer(callback, args, toDelayMs(delay), true),
  setImmediate: (callback: unknown, ...args: unknown[]) => new Timer(callback, args, 0),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
  queueMicrotask: (callback: unknown): void => {
    if (typeof callback !== "function") throw new TypeError("queueMicrotask takes a function");
    void Promise.resolve().then(() => {
      try {
        (callback as () => void)();
      } catch (error) {
        reportError(error);
      }
    });
  },
};
