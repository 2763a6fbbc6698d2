// The config's `kvScope`, and its `kv`: the names in `env` of Workers KV namespaces.
import { compareText } from "../order.js";
import type { Value } from "./exports.js";
import { readPrimitive, readStrings, refuse } from "./literal.js";

export type KvScope = "name" | "hash";

export function readKvScope(value: Value, what: string): KvScope {
  const scope = readPrimitive(value, what);
  if (scope === "name" || scope === "hash") return scope;
  refuse(value, `${what} must be "name" or "hash"`, "Write one of them, in quotes.");
}

export function readKvNamespaces(list: Value, what: string): string[] {
  const names = readStrings(list, what).map(({ text, value }) => {
    if (/^[A-Za-z_]\w{0,127}$/.test(text) && text !== "__proto__") return text;
    const rule = 'Use at most 128 letters, digits and "_", with no digit first.';
    refuse(value, `${what} has an entry that cannot be a name in env`, rule);
  });
  return [...new Set(names)].sort(compareText);
}

export function refuseTakenNamespaces(list: Value | undefined, taken: readonly string[]): void {
  const clash = list && readStrings(list, "config.kv").find(({ text }) => taken.includes(text));
  if (clash) refuse(clash.value, `${clash.text} is in config.kv, and also a var or a secret`, "Rename one of them.");
}
