import { TfaasError } from "../errors.js";

/** Those of `connect` that also apply to stored evidence. */
export const TRUST_OPTIONS = ["host", "lock", "measurements", "council", "acceptTcb", "insecureEmulated"] as const;

export const CONNECT_OPTIONS: readonly string[] = [
  "host",
  "key",
  "token",
  "lock",
  "measurements",
  "council",
  "acceptTcb",
  "insecureEmulated",
  "envelopes",
];

/** A misspelt option would silently widen trust, or reach the wrong host. */
export function checkOptionNames(taker: string, options: unknown, names: readonly string[], example: string): void {
  if (typeof options !== "object" || options === null) {
    throw new TfaasError("BAD_INPUT", `${taker} takes an object, such as ${example}.`);
  }
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown === undefined) return;
  throw new TfaasError("BAD_INPUT", `${taker} has no option "${unknown}". It takes ${names.join(", ")}.`);
}
