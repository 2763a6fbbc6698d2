import { TfaasError } from "../sdk/errors.js";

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

export function examples(...commands: string[]): string {
  return `\nExample${commands.length > 1 ? "s" : ""}:\n${commands.map((command) => `  $ ${command}`).join("\n")}`;
}
