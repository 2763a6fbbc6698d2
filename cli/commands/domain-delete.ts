import type { Command } from "commander";
import { deleteIfSure, type DeleteOptions } from "../confirm.js";
import { connectedCommand } from "../connection.js";
import { printResult } from "../output.js";
import { examples, hostnameArgument } from "../usage.js";

export function addDomainDelete(domain: Command): void {
  connectedCommand(domain, "delete")
    .description("stop serving a domain, and delete its keys")
    .argument("<hostname>", "the domain", hostnameArgument)
    .option("-y, --yes", "do not ask first")
    .addHelpText("after", examples("tfaas domain delete app.example.com --yes"))
    .action(deleteDomain);
}

async function deleteDomain(hostname: string, options: DeleteOptions, command: Command): Promise<void> {
  await deleteIfSure(`${hostname} and its keys`, options, (client) => client.deleteDomain(hostname));
  printResult(command, { deleted: hostname }, `Deleted ${hostname}`);
}
