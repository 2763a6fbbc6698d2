import type { Command } from "commander";
import { deleteIfSure, type DeleteOptions } from "../confirm.js";
import { connectedCommand, functionArgument } from "../connection.js";
import { printResult } from "../output.js";
import { examples } from "../usage.js";

export function addDelete(program: Command): void {
  connectedCommand(program, "delete")
    .description("delete one of your functions, with all of its versions and its state")
    .argument("<name>", "the function's name", functionArgument)
    .option("-y, --yes", "do not ask first")
    .addHelpText("after", examples("tfaas delete score --yes"))
    .action(deleteFunction);
}

async function deleteFunction(name: string, options: DeleteOptions, command: Command) {
  await deleteIfSure(`"${name}"`, options, (client) => client.delete(name));
  printResult(command, { deleted: name }, `Deleted ${name}`);
}
