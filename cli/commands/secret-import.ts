import type { Command } from "commander";
import type { DeleteOptions } from "../confirm.js";
import { connectedCommand, withClient } from "../connection.js";
import { printResult } from "../output.js";
import { readSecretsFile } from "../secret-input.js";
import { consentToOverwrite } from "../secret-overwrite.js";
import { examples } from "../usage.js";

export function addSecretImport(secret: Command): void {
  connectedCommand(secret, "import")
    .description("set the secrets of a dotenv or JSON file: all of them, or none")
    .argument("<file>", 'the file, or "-" for a pipe')
    .option("-y, --yes", "replace generated secrets without asking")
    .addHelpText("after", examples("tfaas secret import .env", "sops -d secrets.json | tfaas secret import -"))
    .action(importSecrets);
}

async function importSecrets(file: string, options: DeleteOptions, command: Command): Promise<void> {
  const values = await readSecretsFile(file);
  await withClient(options, async (client) => {
    const consent = await consentToOverwrite(
      client,
      options,
      ({ name, generated }) => generated && Object.hasOwn(values, name),
    );
    await client.secrets.set(values, consent);
  });
  const names = Object.keys(values);
  const shown = names.map((name) => (values[name] === "" ? `${name} (empty)` : name));
  printResult(command, { set: names }, `Set ${shown.join(", ")}`);
}
