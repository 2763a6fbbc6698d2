import type { Command } from "commander";
import { TfaasError } from "../../sdk/errors.js";
import { localDataDir } from "../../sdk/host/data-folder.js";
import { hostStatus } from "../../sdk/host/status.js";
import { dataDirCommand, printStatus, type DataDirOptions } from "../local-host.js";
import { warn } from "../output.js";
import { examples } from "../usage.js";

export function addHostStatus(host: Command): void {
  dataDirCommand(host, "status")
    .description("show the running host; fails if there is none")
    .addHelpText("after", examples("tfaas host status --json"))
    .action(showStatus);
}

function showStatus({ dataDir }: DataDirOptions, command: Command): void {
  const status = hostStatus(dataDir);
  if (!status) throw new TfaasError("UNAVAILABLE", `No host is running in ${dataDir}. "tfaas host start" starts one.`);
  const isForDevelopment = status.mode !== "sgx" && dataDir === localDataDir();
  if (!status.hasPeer && !isForDevelopment) {
    warn(
      `as far as this node knows, only its CPU has the realm's secret. If that fails, no backup will open. ` +
        `Join a second machine, with "tfaas host start --join".`,
    );
  }
  printStatus(command, status);
}
