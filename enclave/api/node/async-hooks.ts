import { currentScope, enterScope, type Scope } from "../core/scope.js";
import { expectFunction, expectString, notOffered } from "./errors.js";

type Callback<Result = unknown> = (...args: never[]) => Result;

/** Only the stores change. The work stays with the call that is running, as the one that made them may be over. */
function runWith<Result>(stores: Scope["stores"], callback: Callback<Result>, self: unknown, args: unknown[]): Result {
  const outer = currentScope();
  enterScope({ ...outer, stores });
  try {
    return Reflect.apply(callback, self, args) as Result;
  } finally {
    enterScope(outer);
  }
}

let lastId = 0;

export class AsyncResource {
  readonly #stores = currentScope()?.stores;
  readonly #id = ++lastId;

  constructor(type: string) {
    expectString(type, "type");
  }

  static bind(callback: Callback, type?: string, self?: unknown): Callback {
    return new AsyncResource(type ?? "bound").bind(callback, self);
  }

  runInAsyncScope<Result>(callback: Callback<Result>, self?: unknown, ...args: unknown[]): Result {
    return runWith(this.#stores, callback, self, args);
  }

  bind(callback: Callback, self?: unknown): Callback {
    expectFunction(callback, "fn");
    const stores = this.#stores;
    function bound(this: unknown, ...args: unknown[]): unknown {
      return runWith(stores, callback, self === undefined ? this : self, args);
    }
    return Object.defineProperty(bound, "length", { value: callback.length });
  }

  asyncId(): number {
    return this.#id;
  }

  // No hook can be enabled, so nothing tracks triggers or hears of the end.
  triggerAsyncId(): number {
    return 0;
  }

  emitDestroy(): this {
    return this;
  }
}

export class AsyncLocalStorage<Store = unknown> {
  readonly name: string;
  readonly #defaultValue: Store | undefined;
  /** What its values are stored under. A new one puts them all out of reach. */
  #key = {};

  constructor(options: { name?: string; defaultValue?: Store } = {}) {
    this.name = options.name ?? "";
    this.#defaultValue = options.defaultValue;
  }

  static bind(callback: Callback): Callback {
    return AsyncResource.bind(callback);
  }

  static snapshot(): Callback {
    return AsyncResource.bind((callback: (...args: unknown[]) => unknown, ...args: unknown[]) => callback(...args));
  }

  getStore(): Store | undefined {
    const stores = currentScope()?.stores;
    return stores?.has(this.#key) ? (stores.get(this.#key) as Store) : this.#defaultValue;
  }

  run<Result>(store: Store | undefined, callback: Callback<Result>, ...args: unknown[]): Result {
    return runWith(this.#storesWith(store), callback, null, args);
  }

  exit<Result>(callback: Callback<Result>, ...args: unknown[]): Result {
    return this.run(undefined, callback, ...args);
  }

  enterWith(store: Store): void {
    enterScope({ ...currentScope(), stores: this.#storesWith(store) });
  }

  disable(): void {
    this.#key = {};
  }

  #storesWith(store: unknown): Scope["stores"] {
    return new Map(currentScope()?.stores).set(this.#key, store);
  }
}

function createHook(): object {
  const hook = {
    enable() {
      throw notOffered("async_hooks.createHook().enable", "use AsyncLocalStorage, which needs no hooks");
    },
    disable: () => hook,
  };
  return hook;
}

export default { AsyncLocalStorage, AsyncResource, createHook, executionAsyncId: () => 0, triggerAsyncId: () => 0 };
