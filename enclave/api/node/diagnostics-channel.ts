import { expectFunction } from "./errors.js";
import { nextTick } from "./process/next-tick.js";

type Name = string | symbol;
type Action = (...args: unknown[]) => unknown;
type Context = Record<string, unknown>;
interface Store {
  run(value: unknown, action: () => unknown): unknown;
}

class Channel {
  #subscribers: Action[] = [];
  readonly #stores = new Map<Store, Action>();

  constructor(readonly name: Name) {}

  get hasSubscribers(): boolean {
    return this.#subscribers.length > 0 || this.#stores.size > 0;
  }

  subscribe(subscriber: unknown): void {
    expectFunction(subscriber, "subscription");
    this.#subscribers = [...this.#subscribers, subscriber];
  }

  unsubscribe(subscriber: unknown): boolean {
    const index = this.#subscribers.indexOf(subscriber as Action);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    return index >= 0;
  }

  bindStore(store: Store, transform: Action = (data) => data): void {
    this.#stores.set(store, transform);
  }

  unbindStore(store: Store): boolean {
    return this.#stores.delete(store);
  }

  publish(data: unknown): void {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(data, this.name);
      } catch (error) {
        // It is the subscriber's fault, so the publisher does not see it.
        nextTick(() => {
          throw error;
        });
      }
    }
  }

  runStores(data: unknown, action: Action, self?: unknown, ...args: unknown[]): unknown {
    const run = () => {
      this.publish(data);
      return action.apply(self, args);
    };
    return [...this.#stores].reduce(
      (inner, [store, transform]) =>
        () =>
          store.run(transform(data), inner),
      run,
    )();
  }
}

const channels = new Map<Name, Channel>();
const channel = (name: Name) => channels.getOrInsertComputed(name, () => new Channel(name));
const stages = ["start", "end", "asyncStart", "asyncEnd", "error"] as const;
type Stages<Value> = Record<(typeof stages)[number], Value>;

class TracingChannel {
  declare readonly start: Channel;
  declare readonly end: Channel;
  declare readonly asyncStart: Channel;
  declare readonly asyncEnd: Channel;
  declare readonly error: Channel;

  constructor(source: string | Stages<Channel>) {
    for (const stage of stages)
      this[stage] = typeof source === "string" ? channel(`tracing:${source}:${stage}`) : source[stage];
  }

  get hasSubscribers(): boolean {
    return stages.some((stage) => this[stage].hasSubscribers);
  }

  subscribe(subscribers: Partial<Stages<Action>>): void {
    for (const stage of stages) if (subscribers[stage]) this[stage].subscribe(subscribers[stage]);
  }

  unsubscribe(subscribers: Partial<Stages<Action>>): boolean {
    return stages.map((stage) => !subscribers[stage] || this[stage].unsubscribe(subscribers[stage])).every(Boolean);
  }

  traceSync(action: Action, context: Context = {}, self?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) return action.apply(self, args);
    return this.#trace(context, () => (context.result = action.apply(self, args)));
  }

  tracePromise(action: Action, context: Context = {}, self?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) return action.apply(self, args);
    const finish = async (promise: unknown) => {
      try {
        return (context.result = await promise);
      } catch (error) {
        this.#publishError(context, error);
        throw error;
      } finally {
        this.asyncStart.publish(context);
        this.asyncEnd.publish(context);
      }
    };
    return this.#trace(context, () => finish(action.apply(self, args)));
  }

  traceCallback(action: Action, position = -1, context: Context = {}, self?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) return action.apply(self, args);
    const callback = args.at(position);
    expectFunction(callback, "callback");
    const traced = (...results: unknown[]) => {
      if (results[0]) this.#publishError(context, results[0]);
      else context.result = results[1];
      return this.asyncStart.runStores(context, () => {
        try {
          return callback(...results);
        } finally {
          this.asyncEnd.publish(context);
        }
      });
    };
    return this.#trace(context, () => action.apply(self, args.with(position, traced)));
  }

  #trace(context: Context, action: () => unknown): unknown {
    return this.start.runStores(context, () => {
      try {
        return action();
      } catch (error) {
        this.#publishError(context, error);
        throw error;
      } finally {
        this.end.publish(context);
      }
    });
  }

  #publishError(context: Context, error: unknown): void {
    context.error = error;
    this.error.publish(context);
  }
}

export default {
  Channel,
  channel,
  hasSubscribers: (name: Name) => channels.get(name)?.hasSubscribers ?? false,
  subscribe: (name: Name, subscriber: unknown) => channel(name).subscribe(subscriber),
  unsubscribe: (name: Name, subscriber: unknown) => channel(name).unsubscribe(subscriber),
  tracingChannel: (source: string | Stages<Channel>) => new TracingChannel(source),
};
