import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { backUpHost } from "../../sdk/host/backup.js";
import { confirmLoss } from "../confirm.js";
import { dataDirCommand, type DataDirOptions } from "../local-host.js";
import { note, printResult } from "../output.js";
import { examples } from "../usage.js";

export function addHostBackup(host: Command): void {
  dataDirCommand(host, "backup")
    .description("copy the store to a file that only a node of the realm can open; the host may be running")
    .argument("<file>", "where to write it")
    .option("--yes", "replace that file without asking")
    .addHelpText("after", examples("tfaas host backup monday.backup"))
    .action(backUp);
}

async function backUp(name: string, options: DataDirOptions & { yes?: boolean }, command: Command): Promise<void> {
  const file = resolve(name);
  if (existsSync(file) && !options.yes) await confirmLoss(`This replaces ${file}.`);
  const bytes = backUpHost(options.dataDir, file);
  printResult(command, { file, bytes }, `Wrote ${bytes.toLocaleString("en")} bytes to ${file}.`);
  const usage = resolve(options.dataDir, "usage");
  if (existsSync(usage)) note(`It lacks the usage reports that you bill by. Copy ${usage} too.`);
}
