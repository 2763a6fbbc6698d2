import { createReadStream } from "node:fs";
import type { Command } from "commander";
import { TfaasError } from "../../sdk/errors.js";
import { MAX_SECRETS_BYTES } from "../../sdk/protocol/limits.js";
import { parseSecretsFile } from "../../sdk/secrets-file.js";
import type { DeleteOptions } from "../confirm.js";
import { connectedCommand, withClient } from "../connection.js";
import { readUpTo } from "../input-files.js";
import { printResult } from "../output.js";
import { consentToOverwrite } from "../secret-overwrite.js";
import { examples, UsageError } from "../usage.js";

export function addSecretImport(secret: Command): void {
  connectedCommand(secret, "import")
    .description("set the secrets of a dotenv or JSON file: all of them, or none")
    .argument("<file>", 'the file, or "-" for a pipe')
    .option("-y, --yes", "replace generated secrets without asking")
    .addHelpText("after", examples("tfaas secret import .env", "sops -d secrets.json | tfaas secret import -"))
    .action(importSecrets);
}

async function importSecrets(file: string, options: DeleteOptions, command: Command): Promise<void> {
  const values = await readSecrets(file);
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

async function readSecrets(file: string): Promise<Record<string, string>> {
  if (file === "-" && process.stdin.isTTY) {
    throw new UsageError('"-" reads a pipe, and a terminal would show the values. Name a file, or pipe one in.');
  }
  const [name, source] = file === "-" ? ["stdin", process.stdin] : [file, createReadStream(file)];
  // Twice the limit, for UTF-16.
  const bytes = await readUpTo(2 * MAX_SECRETS_BYTES, name, source, "Name a dotenv or JSON file.");
  if (bytes === undefined) throw new TfaasError("TOO_LARGE", `${name} is past the limit of 4 MiB. Import it in parts.`);
  const values = parseSecretsFile(bytes, name);
  if (Object.keys(values).length > 0) return values;
  throw new TfaasError("BAD_INPUT", `${name} has no secrets in it. Write one on each line, as NAME=value.`);
}
