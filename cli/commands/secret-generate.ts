import type { Command } from "commander";
import type { DeleteOptions } from "../confirm.js";
import { connectedCommand, withClient } from "../connection.js";
import { printResult } from "../output.js";
import { consentToOverwrite } from "../secret-overwrite.js";
import { examples, secretArgument } from "../usage.js";

export function addSecretGenerate(secret: Command): void {
  connectedCommand(secret, "generate")
    .description("make a secret inside the enclave: 256 random bits, as 64 hex digits")
    .argument("<NAME>", "the secret's name", secretArgument)
    .option("-y, --yes", "replace a secret of that name without asking")
    .addHelpText("after", examples("tfaas secret generate SIGNING_KEY"))
    .action(generate);
}

async function generate(name: string, options: DeleteOptions, command: Command): Promise<void> {
  await withClient(options, async (client) => {
    await client.secrets.generate(name, await consentToOverwrite(client, options, (secret) => secret.name === name));
  });
  printResult(command, { generated: name }, `Generated ${name} inside the enclave`);
}
