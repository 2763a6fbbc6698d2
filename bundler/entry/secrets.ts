// The config's `secrets`: the names of those that a function may read.
import { isSecretName, SECRET_NAME_RULE } from "../../sdk/protocol/names.js";
import { compareText } from "../order.js";
import type { Value } from "./exports.js";
import { readStrings, refuse } from "./literal.js";

const MAX_SECRETS = 128;

export function readSecrets(list: Value, what: string): string[] {
  const names = new Set<string>();
  for (const { text, value } of readStrings(list, what)) {
    if (!isSecretName(text)) {
      refuse(value, `${what} has an entry that is not a secret's name`, `List names alone: ${SECRET_NAME_RULE}.`);
    }
    if (text === "NODE_ENV") refuse(value, "NODE_ENV cannot be a secret, as the build uses it", "Put it in vars.");
    names.add(text);
  }
  if (names.size > MAX_SECRETS) {
    refuse(
      list,
      `${what} has ${names.size} names; the limit is ${MAX_SECRETS}`,
      "Keep several in one secret, as JSON.",
    );
  }
  return [...names].sort(compareText);
}

export function refuseSecretsInVars(list: Value | undefined, vars: ReadonlyMap<string, string>): void {
  const clash = list && readStrings(list, "config.secrets").find(({ text }) => vars.has(text));
  if (!clash) return;
  refuse(clash.value, `${clash.text} is in both config.vars and config.secrets`, "Remove it from one of them.");
}
