import { createInterface } from "node:readline";
import { TfaasError } from "../sdk/errors.js";
import type { Client } from "../sdk/index.js";
import { withClient, type ConnectionOptions } from "./connection.js";
import { harmless } from "./output.js";
import { UsageError } from "./usage.js";

export type DeleteOptions = ConnectionOptions & { yes?: boolean };

/** Deletes something from a host, once the user has said yes. */
export async function deleteIfSure(
  what: string,
  options: DeleteOptions,
  remove: (client: Client) => Promise<void>,
): Promise<void> {
  if (!options.yes && !process.stdin.isTTY) {
    throw new UsageError(`Deleting ${what} cannot be undone, and there is no terminal to ask on. Add --yes.`);
  }
  await withClient(options, async (client) => {
    if (!options.yes) await confirm(`Delete ${what} from ${client.host}? This cannot be undone.`);
    await remove(client);
  });
}

/** For a command that would lose data, and was not given --yes. */
export async function confirmLoss(warning: string): Promise<void> {
  if (!process.stdin.isTTY) throw new UsageError(`${warning} Add --yes to go ahead without being asked.`);
  await confirm(`${warning} Go ahead?`);
}

/** Asks on the terminal, and throws unless the answer is yes. */
export async function confirm(question: string): Promise<void> {
  process.stderr.write(`${harmless(question)} [y/N] `);
  const lines = createInterface({ input: process.stdin, terminal: false });
  const answer = await new Promise<string>((resolve) => lines.once("line", resolve).once("close", () => resolve("")));
  lines.close();
  if (!/^y(es)?$/i.test(answer.trim()))
    throw new TfaasError("BAD_INPUT", "The answer was not yes, so nothing changed.");
}
