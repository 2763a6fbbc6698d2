// `ctx.kv`.
import type { Call } from "../core/call.js";
import { currentScope, type Scope } from "../core/scope.js";
import { expectAmount, rangeOf, setting, toWireKey } from "./checks.js";
import { transact } from "./transaction.js";
import { ask, commit, decode, type Page, valueOf, Verb } from "./wire.js";

export interface Operations {
  get: (key: unknown) => Promise<unknown>;
  set: (key: unknown, value: unknown, options?: unknown) => Promise<void>;
  delete: (key: unknown) => Promise<void>;
  list: (options?: unknown) => Promise<Page>;
  increment: (key: unknown, by?: unknown) => Promise<number>;
}

export interface Kv extends Operations {
  transaction: <Result>(work: (tx: Operations) => Result) => Promise<Awaited<Result>>;
}

/** Its writes are fenced by the leases that the writing code runs under, and always by `own`. */
export function openKv(call: Call | undefined, own?: Scope["leases"]): Kv {
  const leases = () => (own ? new Map([...(currentScope()?.leases ?? []), ...own]) : currentScope()?.leases);
  return {
    get: async (key) => valueOf(await ask(call, [[Verb.Get, 0, toWireKey(key)]])),
    async set(key, value, options) {
      await commit(call, leases(), [setting(key, value, options)]);
    },
    async delete(key) {
      await commit(call, leases(), [[Verb.Delete, 0, toWireKey(key)]]);
    },
    async list(options) {
      const { prefix, limit, cursor } = rangeOf(options);
      return decode((await ask(call, [[Verb.List, limit, prefix, cursor]])).data) as Page;
    },
    increment: async (key, by = 1) =>
      (await commit(call, leases(), [[Verb.Increment, expectAmount(by), toWireKey(key)]])).number,
    transaction: (work) => transact(call, leases(), work),
  };
}
