import type { Command } from "commander";
import { connectedCommand, withClient, type ConnectionOptions } from "../connection.js";
import { printResult, table } from "../output.js";
import { examples } from "../usage.js";

export function addSecretList(secret: Command): void {
  connectedCommand(secret, "list")
    .description("list your secrets, without their values")
    .addHelpText("after", examples("tfaas secret list --json"))
    .action(list);
}

async function list(options: ConnectionOptions, command: Command): Promise<void> {
  const secrets = await withClient(options, (client) => client.secrets.list());
  const rows = secrets.map(({ name, changedAt, generated }) => [name, changedAt, generated ? "generated" : "set"]);
  const text = table([["NAME", "CHANGED", "ORIGIN"], ...rows]);
  printResult(command, { secrets }, rows.length > 0 ? text : 'No secrets yet. "tfaas secret set NAME" adds one.');
}
