import type { Command } from "commander";
import { keySource, loadProviderKey } from "../../sdk/home/key-file.js";
import { toHex } from "../../sdk/protocol/bytes.js";
import { printResult, table } from "../output.js";
import { examples } from "../usage.js";

export function addWhoami(program: Command): void {
  program
    .command("whoami")
    .description("show your provider id, your public key, and where your key is; needs no host")
    .addHelpText("after", examples("tfaas whoami"))
    .action(whoami);
}

async function whoami(_options: unknown, command: Command): Promise<void> {
  const key = await loadProviderKey();
  const { provider, label, isDeployOnly: deployOnly } = key;
  const publicKey = toHex(key.publicKey);
  const text = table([
    ["provider", provider],
    ["public key", publicKey],
    ["key", keySource()],
    ["key label", `${label} (${deployOnly ? "deploy-only" : "full"})`],
  ]);
  printResult(command, { provider, publicKey, keySource: keySource(), label, deployOnly }, text);
}
