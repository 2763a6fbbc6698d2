// The scheduler keeps one alarm for an instance. All other timers wait here, inside the function's own memory.
import { Call, now } from "./call.js";
import { EffectKind } from "./protocol.js";
import { type Queued, TimerQueue } from "./timer-queue.js";

type Callback = (...args: unknown[]) => void;

interface Timer extends Queued {
  id: number;
  call: Call | undefined;
  run: () => void;
  repeatMs: number | undefined;
}

const maxDelayMs = 2 ** 31 - 1;
const queue = new TimerQueue<Timer>();
const timersById = new Map<number, Timer>();
let counter = 0;

function start(callback: unknown, args: unknown[], delayMs: number, repeatMs?: number): number {
  if (typeof callback !== "function") throw new TypeError("A timer's callback must be a function");
  const run = () => {
    (callback as Callback)(...args);
  };
  const id = ++counter;
  const timer: Timer = { id, call: Call.current(), run, repeatMs, dueMs: now() + delayMs, order: id, index: -1 };
  timersById.set(id, timer);
  queue.add(timer);
  if (queue.first === timer) setAlarm();
  return id;
}

// The alarm may now be early, which is harmless.
function clear(id: unknown): void {
  const timer = timersById.get(Number(id));
  if (!timer) return;
  timersById.delete(timer.id);
  queue.remove(timer);
}

function setAlarm(): void {
  const { first } = queue;
  natives.emit(EffectKind.WakeAt, first?.call?.id ?? 0, first?.dueMs ?? -1, "");
}

function toDelayMs(delay: unknown): number {
  const delayMs = Math.ceil(Number(delay));
  return delayMs >= 1 && delayMs <= maxDelayMs ? delayMs : 1;
}

/** Runs one timer at most, as the microtasks that it queues must run before the next. */
export function runDueTimer(): void {
  const timer = queue.first;
  if (timer && timer.dueMs <= now()) {
    clear(timer.id);
    if (timer.repeatMs !== undefined) {
      timersById.set(timer.id, Object.assign(timer, { dueMs: now() + timer.repeatMs, order: ++counter }));
      queue.add(timer);
    }
    Call.enter(timer.call);
    try {
      timer.run();
    } catch (error) {
      timer.call?.fail(error);
    }
  }
  setAlarm();
}

export function clearTimersOf(call: Call): void {
  for (const timer of queue.filter((queued) => queued.call === call)) clear(timer.id);
}

export const timerGlobals = {
  setTimeout: (callback: unknown, delay?: unknown, ...args: unknown[]) => start(callback, args, toDelayMs(delay)),
  setInterval: (callback: unknown, delay?: unknown, ...args: unknown[]) =>
    start(callback, args, toDelayMs(delay), toDelayMs(delay)),
  setImmediate: (callback: unknown, ...args: unknown[]) => start(callback, args, 0),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
  queueMicrotask(callback: unknown): void {
    if (typeof callback !== "function") throw new TypeError("queueMicrotask takes a function");
    void Promise.resolve().then(() => {
      (callback as Callback)();
    });
  },
};
