import type { Command } from "commander";
import { TfaasError } from "../../sdk/errors.js";
import { hostStatus } from "../../sdk/host/status.js";
import { dataDirCommand, printStatus, type DataDirOptions } from "../local-host.js";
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
  printStatus(command, status);
}
