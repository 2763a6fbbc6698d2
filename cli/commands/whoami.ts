import type { Command } from "commander";
import { keySource, loadProviderKey } from "../../sdk/home/key-file.js";
import { printResult, table } from "../output.js";
import { examples } from "../usage.js";

export function addWhoami(program: Command): void {
  program
    .command("whoami")
    .description("show your provider id, and where your key is; needs no host")
    .addHelpText("after", examples("tfaas whoami"))
    .action(whoami);
}

async function whoami(_options: unknown, command: Command): Promise<void> {
  const { provider } = await loadProviderKey();
  const text = table([
    ["provider", provider],
    ["key", keySource()],
  ]);
  printResult(command, { provider, keySource: keySource() }, text);
}
