import type { Command } from "commander";
import { confirm } from "../confirm.js";
import { connectedCommand, functionArgument, withClient, type ConnectionOptions } from "../connection.js";
import { printResult } from "../output.js";
import { examples, UsageError } from "../usage.js";

export function addDelete(program: Command): void {
  connectedCommand(program, "delete")
    .description("delete one of your functions")
    .argument("<name>", "the function's name", functionArgument)
    .option("-y, --yes", "do not ask first")
    .addHelpText("after", examples("tfaas delete score --yes"))
    .action(deleteFunction);
}

async function deleteFunction(name: string, options: ConnectionOptions & { yes?: boolean }, command: Command) {
  if (!options.yes && !process.stdin.isTTY) {
    throw new UsageError(`Deleting "${name}" cannot be undone, and there is no terminal to ask on. Add --yes.`);
  }
  await withClient(options, async (client) => {
    if (!options.yes) await confirm(`Delete "${name}" from ${client.host}? This cannot be undone.`);
    await client.delete(name);
  });
  printResult(command, { deleted: name }, `Deleted ${name}`);
}
