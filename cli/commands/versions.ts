import type { Command } from "commander";
import { connectedCommand, functionArgument, withClient, type ConnectionOptions } from "../connection.js";
import { printResult, table } from "../output.js";
import { examples } from "../usage.js";

export function addVersions(program: Command): void {
  connectedCommand(program, "versions")
    .description("list the versions that are kept of one of your functions")
    .argument("<name>", "the function's name", functionArgument)
    .addHelpText("after", examples("tfaas versions score"))
    .action(list);
}

async function list(name: string, options: ConnectionOptions, command: Command): Promise<void> {
  const versions = await withClient(options, (client) => client.versions(name));
  const previous = versions.find(({ current }) => current)?.replaced;
  const rows = versions.map(({ version, current, deployedAt, deployedBy, keyRevoked, hash }) => [
    String(version),
    current ? "current" : version === previous ? "previous" : "",
    deployedAt,
    keyRevoked ? `${deployedBy} (revoked)` : deployedBy,
    hash,
  ]);
  printResult(command, { versions }, table([["VERSION", "STATE", "DEPLOYED", "BY", "HASH"], ...rows]));
}
