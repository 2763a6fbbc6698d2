import { type Timer, timerGlobals } from "../../core/timers.js";
import { abortError } from "../errors.js";
import { addAbortListener, type Signal } from "../events.js";

interface Options {
  signal?: Signal | undefined;
}

function wait<Value>(start: (callback: () => void) => Timer, value: Value, { signal }: Options = {}): Promise<Value> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw abortError(signal);
    const timer = start(() => {
      listening?.[Symbol.dispose]();
      resolve(value);
    });
    const listening =
      signal &&
      addAbortListener(signal, () => {
        timer.close();
        reject(abortError(signal));
      });
  });
}

function setTimeout(delayMs?: number, value?: unknown, options?: Options): Promise<unknown> {
  return wait((callback) => timerGlobals.setTimeout(callback, delayMs), value, options);
}

function setImmediate(value?: unknown, options?: Options): Promise<unknown> {
  return wait(timerGlobals.setImmediate, value, options);
}

/** Ticks that pass while the reader is busy are kept for it. */
async function* setInterval(delayMs?: number, value?: unknown, { signal }: Options = {}): AsyncGenerator {
  let ticks = 0;
  let wake: (() => void) | undefined;
  const timer = timerGlobals.setInterval(() => {
    ticks++;
    wake?.();
  }, delayMs);
  try {
    for (; ; ticks--) {
      if (signal?.aborted) throw abortError(signal);
      const start = (callback: () => void) => {
        wake = callback;
        return timer;
      };
      if (ticks === 0) await wait(start, undefined, { signal });
      yield value;
    }
  } finally {
    timer.close();
  }
}

export default {
  setTimeout,
  setImmediate,
  setInterval,
  scheduler: {
    wait: (delayMs: number, options?: Options) => setTimeout(delayMs, undefined, options),
    yield: () => setImmediate(),
  },
};
