// `ctx.lease`. Each write that its function makes carries the lease's token, and the enclave commits only the holder's.
import type { Call } from "../core/call.js";
import { currentScope, enterScope, type Scope } from "../core/scope.js";
import { expectTtl, toWireKey } from "./checks.js";
import { type Kv, openKv } from "./kv.js";
import { ask, stateError, Verb } from "./wire.js";

type Work = (lease: { token: number; kv: Kv }) => unknown;

export async function withLease(call: Call, name: unknown, ttlMs: unknown, work: unknown): Promise<unknown> {
  const key = toWireKey(name, "A lease's name");
  if (key === "") throw new TypeError("A lease's name cannot be empty");
  if (typeof work !== "function") throw new TypeError("ctx.lease takes a name, ttlMs and a function");
  const outer = currentScope();
  if (outer?.leases?.has(key))
    throw new TypeError("This code already runs under that lease, and would wait for itself");

  const { number: token } = await ask(call, [[Verb.Acquire, expectTtl(ttlMs), key]]);
  // If this fails, the lease only lasts until its time is over.
  const release = () => ask(call, [[Verb.Release, token, key]]).catch(() => undefined);
  const keepAtEnd = call.whenOver(() => void release());
  try {
    if (call.isOver) throw stateError("UNAVAILABLE", "The call that waited for this lease has ended.");
    const leases = new Map(outer?.leases).set(key, token);
    return await runIn({ ...outer, leases }, () => (work as Work)({ token, kv: openKv(call, leases) }));
  } finally {
    keepAtEnd();
    await release();
  }
}

function runIn(scope: Scope, work: () => unknown): unknown {
  const outer = currentScope();
  enterScope(scope);
  try {
    return work();
  } finally {
    enterScope(outer);
  }
}
