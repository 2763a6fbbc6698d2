// The config's `calls`: the functions that `ctx.call` may reach.
import type { Value } from "./exports.js";
import { readStrings, refuse } from "./literal.js";
import { isValidName, NAME_RULE } from "./name.js";

export interface Callee {
  /** Empty for the function's own, so that its hash does not depend on who deploys it. */
  provider: string;
  name: string;
  /** Empty for any code. */
  hash: Uint8Array;
}

export function readCalls(list: Value, what: string): Callee[] {
  const pins = new Map<string, string>();
  const callees: Callee[] = [];
  for (const { text, value } of readStrings(list, what)) {
    const [, id = "", provider = "", name = "", pin] = /^((?:([0-9a-f]{32})\/)?([^@]*))(?:@(.*))?$/s.exec(text) ?? [];
    if (!isValidName(name)) {
      refuse(value, `"${text}" in ${what} is not a function's name or id`, `Use ${NAME_RULE}, or <provider>/<name>.`);
    }
    if (pin !== undefined && !/^sha256:[0-9a-f]{64}$/i.test(pin)) {
      const nextStep = `Write "${id}@sha256:" and 64 hex digits, as "tfaas build" prints.`;
      refuse(value, `"${text}" in ${what} has no valid hash`, nextStep);
    }
    const hex = pin?.slice("sha256:".length).toLowerCase() ?? "";
    if (!pins.has(id)) callees.push({ provider, name, hash: Buffer.from(hex, "hex") });
    else if (pins.get(id) !== hex) refuse(value, `${what} has "${id}" twice, with different pins`, "Keep one.");
    pins.set(id, hex);
  }
  return callees;
}
