import type { Command } from "commander";
import type { DeleteOptions } from "../confirm.js";
import { connectedCommand, withClient } from "../connection.js";
import { printResult } from "../output.js";
import { promptForSecret, readPipedSecret } from "../secret-input.js";
import { consentToOverwrite } from "../secret-overwrite.js";
import { examples, secretArgument, UsageError } from "../usage.js";

export function addSecretSet(secret: Command): void {
  connectedCommand(secret, "set")
    .description("set a secret, from a hidden prompt or from stdin less one final newline")
    .argument("<NAME>", "the secret's name")
    .option("-y, --yes", "replace a generated secret without asking")
    // So that the error for a value on the command line is ours, which does not repeat it.
    .allowExcessArguments()
    .allowUnknownOption()
    .addHelpText("after", examples("tfaas secret set BUREAU_KEY", "tfaas secret set TLS_KEY < key.pem"))
    .action(set);
}

async function set(argument: string, options: DeleteOptions, command: Command): Promise<void> {
  if (command.args.length > 1 || argument.includes("=")) {
    throw new UsageError(
      "This command takes one name, and the options that --help lists. A value on the command line would stay in " +
        "your shell's history: leave it out to be asked for it, or pipe it in.",
    );
  }
  const name = secretArgument(argument);
  const piped = process.stdin.isTTY ? undefined : await readPipedSecret(name);
  await withClient(options, async (client) => {
    const consent = await consentToOverwrite(client, options, (secret) => secret.generated && secret.name === name);
    await client.secrets.set({ [name]: piped ?? (await promptForSecret(name)) }, consent);
  });
  printResult(command, { set: [name] }, `Set ${name}`);
}
