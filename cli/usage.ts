import { TfaasError } from "../sdk/errors.js";
import { parseHostname } from "../sdk/protocol/hostnames.js";
import { parseSecretName } from "../sdk/protocol/names.js";

/** The command line is wrong, whatever the state of any host or file. */
export class UsageError extends TfaasError {
  constructor(message: string) {
    super("BAD_INPUT", message);
  }
}

/** Runs one of the SDK's parsers on an argument, so that a failure counts as wrong usage. */
export function checkUsage<T>(parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw error instanceof TfaasError ? new UsageError(error.message) : error;
  }
}

export const hostnameArgument = (name: string): string => checkUsage(() => parseHostname(name));

export const secretArgument = (name: string): string => checkUsage(() => parseSecretName(name));

/** A parser for an option that takes a count or a size. */
export function wholeNumber(option: string, min: number, max = 2 ** 32 - 1): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new UsageError(`${option} takes a whole number from ${min} to ${max}, not ${JSON.stringify(text)}.`);
  };
}

/** A parser for an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** A parser for an option that takes a list, with commas or by repeating it. */
export function collectList(list: string, earlier: string[] = []): string[] {
  return [...earlier, ...list.split(",").map((item) => item.trim())];
}

export function examples(...commands: string[]): string {
  return `\nExample${commands.length > 1 ? "s" : ""}:\n${commands.map((command) => `  $ ${command}`).join("\n")}`;
}
