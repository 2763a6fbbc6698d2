import { TfaasError } from "./errors.js";

/** A misspelt option would silently widen trust, drop a pin, or reach the wrong host. */
export function checkOptionNames(method: string, options: unknown, names: readonly string[]): void {
  if (typeof options !== "object" || options === null) {
    throw new TfaasError("BAD_INPUT", `${method}() takes an object of options: ${names.join(", ")}.`);
  }
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown === undefined) return;
  throw new TfaasError("BAD_INPUT", `${method}() has no option "${unknown}". It takes ${names.join(", ")}.`);
}
