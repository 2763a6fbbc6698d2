import { Transform } from "../stream/index.js";

const STATES = ["_readableState", "_writableState"];

/** A Transform that loads and sets up the stream library only when it is first used as a stream. */
class Lazy {
  readonly #options: unknown;

  constructor(options?: unknown) {
    this.#options = options;
  }

  static {
    for (const name of STATES) {
      Object.defineProperty(this.prototype, name, {
        get(this: Lazy): unknown {
          if (!(#options in this)) return undefined;
          for (const state of STATES) Object.defineProperty(this, state, { writable: true, configurable: true });
          Function.prototype.call.call(Transform, this, this.#options);
          return Reflect.get(this, name);
        },
        configurable: true,
      });
    }
    const inherited = () => Transform.prototype as object;
    const handler: ProxyHandler<object> = {
      getPrototypeOf: inherited,
      has: (_, key) => key in inherited(),
      get: (_, key, receiver): unknown => Reflect.get(inherited(), key, receiver),
      set: (_, key, value, receiver) => Reflect.set(inherited(), key, value, receiver),
    };
    Object.setPrototypeOf(this.prototype, new Proxy({}, handler));
  }
}

export const LazyTransform = Lazy as unknown as new (options?: unknown) => { push(chunk: unknown): boolean };
export type Done = (error?: unknown) => void;

/** Runs one step of a stream, which then fails instead of throwing. */
export function step(done: Done, action: () => unknown): void {
  try {
    action();
  } catch (error) {
    return done(error);
  }
  done();
}
