import { timerGlobals } from "../../core/timers.js";
import { promisifyCustom } from "../define.js";
import { codedError, expectFunction } from "../errors.js";
import { nextTick } from "../process/next-tick.js";
import timerPromises from "../timers/promises.js";

// These take their callback first. They are in every isolate's snapshot, so they do not carry a `promisify.custom`.
const timerNames = new Map<unknown, "setTimeout" | "setImmediate">([
  [timerGlobals.setTimeout, "setTimeout"],
  [timerGlobals.setImmediate, "setImmediate"],
]);

/** Gives the wrapper its original's name, length and other properties. */
function resemble<Wrapper extends object>(wrapper: Wrapper, original: object): Wrapper {
  Object.setPrototypeOf(wrapper, Object.getPrototypeOf(original) as object);
  for (const key of Reflect.ownKeys(original)) {
    // Some cannot be redefined, such as `prototype` and a sloppy function's `caller`.
    Reflect.defineProperty(wrapper, key, { ...Object.getOwnPropertyDescriptor(original, key) });
  }
  return wrapper;
}

export function promisify(original: unknown): unknown {
  expectFunction(original, "original");
  const timerName = timerNames.get(original);
  if (timerName) return timerPromises[timerName];
  const call = original;
  function promisified(this: unknown, ...args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      call.call(this, ...args, (error: Error | null, value: unknown) => (error ? reject(error) : resolve(value)));
    });
  }
  const result: unknown = Reflect.get(original, promisifyCustom) ?? resemble(promisified, original);
  expectFunction(result, "util.promisify.custom");
  return Object.defineProperty(result, promisifyCustom, { value: result, configurable: true });
}
promisify.custom = promisifyCustom;

export function callbackify(original: unknown): unknown {
  expectFunction(original, "original");
  const call = original;
  function callbackified(this: unknown, ...args: unknown[]): void {
    const last = args.pop();
    expectFunction(last, "last argument");
    const callback = last.bind(this);
    (call.apply(this, args) as Promise<unknown>).then(
      (value) => nextTick(callback, null, value),
      (reason: unknown) => nextTick(callback, reason ? reason : wrapFalsy(reason)),
    );
  }
  return Object.defineProperties(callbackified, {
    name: { value: `${original.name}Callbackified` },
    length: { value: original.length + 1 },
  });
}

function wrapFalsy(reason: unknown): Error {
  return Object.assign(codedError(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value"), {
    reason,
  });
}
