import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { TfaasError } from "../../sdk/errors.js";
import { restoreHost } from "../../sdk/host/move.js";
import type { StoreOptions } from "../../sdk/host/store.js";
import { confirmLoss } from "../confirm.js";
import { dataDirCommand, type DataDirOptions } from "../local-host.js";
import { printResult, withProgress } from "../output.js";
import { storeOption } from "../store-option.js";
import { examples } from "../usage.js";

interface RestoreOptions extends DataDirOptions, StoreOptions {
  yes?: boolean;
}

export function addHostRestore(host: Command): void {
  dataDirCommand(host, "restore")
    .description("replace the store with a backup of the same realm; the host may be running")
    .argument("<file>", 'what "tfaas host backup" wrote')
    .addOption(storeOption("restore into this store, which the data folder then uses"))
    .option("--yes", "do not ask")
    .addHelpText(
      "after",
      examples("tfaas host restore monday.backup", "tfaas host restore monday.backup --store redis://store.example"),
    )
    .action(restore);
}

async function restore(name: string, options: RestoreOptions, command: Command): Promise<void> {
  const file = resolve(name);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
    throw new TfaasError("BAD_INPUT", `There is no file ${file}. Name one that "tfaas host backup" wrote.`);
  }
  if (!options.yes)
    await confirmLoss(
      `This undoes every change that the backup lacks, for ${options.dataDir} and any node that shares its store.`,
    );
  const { realm, epoch } = await withProgress("Checking and restoring the backup", () =>
    restoreHost(options.dataDir, file, options),
  );
  printResult(command, { restored: file, realm, epoch }, `Restored realm ${realm} from ${file}.`);
}
