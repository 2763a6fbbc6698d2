import type { Command } from "commander";
import { connectedCommand, withClient, type ConnectionOptions } from "../connection.js";
import { printResult, table } from "../output.js";
import { examples } from "../usage.js";

export function addList(program: Command): void {
  connectedCommand(program, "list")
    .description("list your functions")
    .addHelpText("after", examples("tfaas list --json"))
    .action(list);
}

async function list(options: ConnectionOptions, command: Command): Promise<void> {
  const functions = await withClient(options, (client) => client.list());
  const rows = functions.map((listed) => [
    listed.name,
    listed.public ? "public" : "private",
    listed.deployedAt,
    listed.hash,
  ]);
  const text = table([["NAME", "ACCESS", "DEPLOYED", "HASH"], ...rows]);
  printResult(command, { functions }, rows.length > 0 ? text : 'No functions yet. "tfaas deploy <file>" adds one.');
}
