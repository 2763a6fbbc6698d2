import type { Command } from "commander";
import { connectedCommand, withClient, type ConnectionOptions } from "../connection.js";
import { printResult, table } from "../output.js";
import { examples } from "../usage.js";

export function addDomainList(domain: Command): void {
  connectedCommand(domain, "list")
    .description("list your domains, and when their certificates expire")
    .addHelpText("after", examples("tfaas domain list --json"))
    .action(list);
}

async function list(options: ConnectionOptions, command: Command): Promise<void> {
  const domains = await withClient(options, (client) => client.listDomains());
  const rows = domains.map(({ hostname, name, status, key = "", expiresAt = "" }) => [
    hostname,
    name,
    status,
    key,
    expiresAt,
  ]);
  const text = table([["HOSTNAME", "FUNCTION", "STATUS", "KEY", "EXPIRES"], ...rows]);
  printResult(command, { domains }, rows.length > 0 ? text : 'No domains yet. "tfaas domain add" adds one.');
}
