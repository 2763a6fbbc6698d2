import { resolve } from "node:path";
import { Argument, Option, type Command } from "commander";
import type { HostStatus } from "../sdk/host/status.js";
import { parsePccsUrl } from "../sdk/host/collateral/options.js";
import { localDataDir } from "../sdk/host/data-folder.js";
import { parseEngine } from "../sdk/host/engine.js";
import { parseMode } from "../sdk/host/mode.js";
import { parseProviderId } from "../sdk/protocol/names.js";
import { printResult, table, warn } from "./output.js";
import { checkUsage, collect, hostnameArgument, UsageError, wholeNumber } from "./usage.js";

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

export function providerArgument(): Argument {
  const argument = new Argument("<provider>", 'its id, as "tfaas whoami" prints');
  return argument.argParser((id) => checkUsage(() => parseProviderId(id)));
}

export function domainOption(description: string): Option {
  return new Option("--domain <hostname>", `${description}; may be repeated`).argParser(
    (name, earlier: string[] | undefined) => collect(hostnameArgument(name), earlier),
  );
}

export function modeOption(note: string): Option {
  const option = new Option("--mode <mode>", `emulated, gramine, simulation or sgx (${note})`);
  return option.argParser((mode) => checkUsage(() => parseMode(mode)));
}

export function engineOption(note: string): Option {
  const option = new Option("--engine <engine>", `v8, or lean for less code to trust (${note})`);
  return option.argParser((engine) => checkUsage(() => parseEngine(engine)));
}

export function memoryOption(description: string): Option {
  return new Option("--memory-mb <MiB>", description).argParser(wholeNumber("--memory-mb", 256));
}

export function pccsOption(note: string): Option {
  const option = new Option("--pccs <url>", `where to fetch collateral (${note})`);
  return option.argParser((url) => checkUsage(() => parsePccsUrl(url)));
}

export function tlsNameOption(): Option {
  return new Option("--tls-name <name>", "a further name for a new realm's certificate; may be repeated").argParser(
    collect,
  );
}

export function printStatus(command: Command, status: HostStatus): void {
  const { address, mode, engine, pids, realm, epoch, measurement, store, warnings = [], metrics, isStopping } = status;
  for (const warning of warnings) warn(warning);
  const text = table([
    ["address", address],
    ["mode", mode],
    ["engine", engine],
    ["realm", `${realm}, epoch ${epoch}`],
    ["measurement", `${measurement}`],
    ...(store ? [["store", store]] : []),
    ["processes", `host ${pids.host}, enclave ${pids.enclave}`],
    ...(metrics ? [["metrics", metrics]] : []),
    ...(isStopping ? [["state", "draining"]] : []),
  ]);
  printResult(
    command,
    {
      address,
      mode,
      engine,
      pids,
      realm,
      epoch,
      measurement,
      store,
      ...(warnings.length > 0 && { warnings }),
      metrics,
      draining: isStopping,
    },
    text,
  );
}
