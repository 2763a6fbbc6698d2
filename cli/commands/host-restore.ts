import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { TfaasError } from "../../sdk/errors.js";
import { restoreHost } from "../../sdk/host/move.js";
import { confirmLoss } from "../confirm.js";
import { dataDirCommand, type DataDirOptions } from "../local-host.js";
import { printResult, withProgress } from "../output.js";
import { examples } from "../usage.js";

export function addHostRestore(host: Command): void {
  dataDirCommand(host, "restore")
    .description("replace the store with a backup of the same realm; the host may be running")
    .argument("<file>", 'what "tfaas host backup" wrote')
    .option("--yes", "do not ask")
    .addHelpText("after", examples("tfaas host restore monday.backup"))
    .action(restore);
}

async function restore(name: string, options: DataDirOptions & { yes?: boolean }, command: Command): Promise<void> {
  const file = resolve(name);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
    throw new TfaasError("BAD_INPUT", `There is no file ${file}. Name one that "tfaas host backup" wrote.`);
  }
  if (!options.yes) await confirmLoss(`This undoes every change in ${options.dataDir} that the backup lacks.`);
  const { realm, epoch } = await withProgress("Checking and restoring the backup", () =>
    restoreHost(options.dataDir, file),
  );
  printResult(command, { restored: file, realm, epoch }, `Restored realm ${realm} from ${file}.`);
}
