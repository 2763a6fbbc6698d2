import type { Command } from "commander";
import { deleteIfSure, type DeleteOptions } from "../confirm.js";
import { connectedCommand } from "../connection.js";
import { printResult } from "../output.js";
import { examples, secretArgument } from "../usage.js";

export function addSecretDelete(secret: Command): void {
  connectedCommand(secret, "delete")
    .description("delete a secret; the functions that name it fail until it is set again")
    .argument("<NAME>", "the secret's name", secretArgument)
    .option("-y, --yes", "do not ask first")
    .addHelpText("after", examples("tfaas secret delete OLD_KEY --yes"))
    .action(deleteSecret);
}

async function deleteSecret(name: string, options: DeleteOptions, command: Command): Promise<void> {
  await deleteIfSure(`the secret ${name}`, options, (client) => client.secrets.delete(name));
  printResult(command, { deleted: name }, `Deleted ${name}`);
}
