import { resolve } from "node:path";
import type { Command } from "commander";
import type { HostStatus } from "../sdk/host/status.js";
import { localDataDir } from "../sdk/host/data-folder.js";
import { printResult, table } from "./output.js";
import { UsageError } from "./usage.js";

export interface DataDirOptions {
  dataDir: string;
}

/** Adds a command that manages the host in a data folder. */
export function dataDirCommand(host: Command, name: string): Command {
  const option = host.createOption("--data-dir <folder>", "the host's data").default(localDataDir(), "./.tfaas");
  return host.command(name).addOption(
    option.argParser((folder) => {
      if (folder === "") throw new UsageError("--data-dir is empty. Name a folder, or leave it out for ./.tfaas.");
      return resolve(folder);
    }),
  );
}

export function printStatus(command: Command, { address, mode, pids }: HostStatus): void {
  const text = table([
    ["address", address],
    ["mode", mode],
    ["processes", `host ${pids.host}, enclave ${pids.enclave}`],
  ]);
  printResult(command, { address, mode, pids }, text);
}
