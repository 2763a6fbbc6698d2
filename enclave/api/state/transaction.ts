// A transaction notes what it reads, and holds its writes back. The enclave commits them only if that is unchanged.
import { type Call, now } from "../core/call.js";
import type { Data } from "../core/protocol.js";
import type { Scope } from "../core/scope.js";
import { expectAmount, type Range, rangeOf, setting, toWireKey } from "./checks.js";
import type { Operations } from "./kv.js";
import { type Answer, AnswerKind, ask, commit, decode, type Page, type Part, stateError, Verb } from "./wire.js";

// Others hold back for a second run, so a third is rare.
const maxRuns = 32;
const leastHoldMs = 100;
const sameExpiry = -1;

export async function transact<Result>(
  call: Call | undefined,
  leases: Scope["leases"],
  work: (tx: Operations) => Result,
): Promise<Awaited<Result>> {
  if (typeof work !== "function") throw new TypeError("transaction takes a function, such as async (tx) => ...");
  for (let runs = 1, ticket = 0; runs <= maxRuns && (runs === 1 || !call?.isOver); runs++) {
    const run = new Run(call);
    const startedAtMs = now();
    const [outcome] = await Promise.allSettled([(async () => await work(run.operations))()]);
    await run.end();
    // What it threw may have come of reads that never held together.
    const writes = outcome.status === "fulfilled" ? run.writes() : [];
    if (writes.length > 0 || run.seen.length > 1 || ticket !== 0) {
      const holdMs = Math.max(leastHoldMs * runs, 4 * (now() - startedAtMs));
      const parts: Part[] = [...run.seen, ...writes, [Verb.Ticket, ticket, ""], [Verb.Hold, holdMs, ""]];
      const answer = await commit(call, writes.length > 0 ? leases : undefined, parts);
      ticket = answer.number;
      if (answer.kind === AnswerKind.Conflict) continue;
    }
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  }
  const advice = "Write only through its `tx`, and keep it short.";
  throw stateError("UNAVAILABLE", `What this transaction read kept changing, so it had no effect. ${advice}`);
}

class Run {
  readonly seen: Part[] = [];
  readonly operations: Operations = {
    get: (key) => this.#track(() => this.#get(toWireKey(key))),
    set: (key, value, options) => this.#track(() => this.#write(key, setting(key, value, options))),
    delete: (key) => this.#track(() => this.#write(key, [Verb.Delete, 0, toWireKey(key)])),
    list: (options) => this.#track(() => this.#list(rangeOf(options))),
    increment: (key, by = 1) => this.#track(() => this.#increment(key, expectAmount(by))),
  };
  readonly #reads = new Map<string, Promise<Answer>>();
  readonly #writes = new Map<string, { key: string; part: Part }>();
  #openCount = 0;
  #onIdle: (() => void) | undefined;
  #hasEnded = false;

  constructor(readonly call: Call | undefined) {}

  writes(): Part[] {
    return [...this.#writes.values()].map(({ part }) => part);
  }

  /** An increment that nobody awaited still belongs to it. */
  async end(): Promise<void> {
    while (this.#openCount > 0) await new Promise<void>((resolve) => (this.#onIdle = resolve));
    this.#hasEnded = true;
  }

  async #track<Value>(operation: () => Value): Promise<Awaited<Value>> {
    if (this.#hasEnded) throw new TypeError("This transaction has ended. Use `tx` only inside its function");
    this.#openCount++;
    try {
      return await operation();
    } finally {
      if (--this.#openCount === 0) this.#onIdle?.();
    }
  }

  #write(key: unknown, [verb, number, wireKey, data = ""]: Part): void {
    this.#writes.set(wireKey, { key: key as string, part: [verb, number, wireKey, copyOf(data)] });
  }

  #read(wireKey: string): Promise<Answer> {
    let reading = this.#reads.get(wireKey);
    reading ??= ask(this.call, [[Verb.Get, 0, wireKey]]).then((answer) => {
      this.seen.push([Verb.SeenKey, answer.number, wireKey]);
      return answer;
    });
    this.#reads.set(wireKey, reading);
    return reading;
  }

  async #get(wireKey: string): Promise<unknown> {
    const written = this.#writes.get(wireKey)?.part;
    return written ? writtenValue(written) : storedValue(await this.#read(wireKey));
  }

  async #increment(key: unknown, amount: number): Promise<number> {
    const wireKey = toWireKey(key);
    const stored = this.#writes.has(wireKey) ? undefined : await this.#read(wireKey);
    // Only now, as another increment may have come first.
    const written = this.#writes.get(wireKey)?.part;
    const [before = 0] = [written ? writtenValue(written) : stored && storedValue(stored)];
    if (typeof before !== "number") {
      throw stateError("BAD_INPUT", "This key holds something other than a number, so it cannot be incremented.");
    }
    const sum = before + amount;
    if (Math.abs(sum) > Number.MAX_SAFE_INTEGER) {
      throw stateError("BAD_INPUT", "The sum would pass Number.MAX_SAFE_INTEGER, and so would not be exact.");
    }
    this.#write(key, [Verb.Set, written?.[1] ?? sameExpiry, wireKey, String(sum)]);
    return sum;
  }

  async #list({ prefix, limit, cursor }: Range): Promise<Page> {
    const writes = [...this.#writes];
    const { data, digest } = await ask(this.call, [[Verb.List, limit, prefix, cursor]]);
    this.seen.push([Verb.SeenPage, limit, prefix, digest + cursor]);
    const page = decode(data) as Page;
    const [after, last] = [toWireKey(cursor), page.cursor && toWireKey(page.cursor)];
    const listed = new Map(page.keys.map((key) => [toWireKey(key), key]));
    for (const [wireKey, { key, part }] of writes) {
      if (part[0] === Verb.Delete) listed.delete(wireKey);
      else if (wireKey.startsWith(prefix) && wireKey > after && wireKey <= (last ?? wireKey)) listed.set(wireKey, key);
    }
    const keys = [...listed].sort(([left], [right]) => (left < right ? -1 : 1)).map(([, key]) => key);
    return keys.length > limit ? { keys: keys.slice(0, limit), cursor: keys[limit - 1] ?? "" } : { ...page, keys };
  }
}

const copyOf = (data: Data): Data => (typeof data === "string" ? data : new Uint8Array(data));

const storedValue = ({ kind, data }: Answer): unknown => (kind === AnswerKind.Value ? decode(copyOf(data)) : undefined);

const writtenValue = ([verb, , , data = ""]: Part): unknown => (verb === Verb.Set ? decode(copyOf(data)) : undefined);
