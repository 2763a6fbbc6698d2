import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { TfaasError } from "../../sdk/errors.js";
import { checkUsageFolder } from "../../sdk/usage/folder.js";
import { sumUsage } from "../../sdk/usage/totals.js";
import { dataDirCommand, providerArgument, type DataDirOptions } from "../local-host.js";
import { addTrustOptions, pastTrustOf, type TrustOptions } from "../trust-options.js";
import { addUsageOptions, printUsage, type UsageOptions } from "../usage-output.js";
import { examples } from "../usage.js";

export function addHostUsage(host: Command): void {
  const hostHelp = "the host whose pins in tfaas.lock apply; it is not contacted";
  addUsageOptions(addTrustOptions(dataDirCommand(host, "usage"), "Trust options:", hostHelp))
    .description("check and sum each provider's usage reports, to bill by; the host need not be running")
    .addArgument(providerArgument().argOptional())
    .addHelpText("after", examples("tfaas host usage --since 2026-12-01 --until 2027-01-01 --csv"))
    .action(showUsage);
}

type Options = DataDirOptions & TrustOptions & UsageOptions;

async function showUsage(provider: string | undefined, options: Options, command: Command): Promise<void> {
  const { dataDir } = options;
  if (!existsSync(dataDir)) throw new TfaasError("BAD_INPUT", `There is no ${dataDir}. Name a host's --data-dir.`);
  const folder = join(dataDir, "usage", provider ?? "");
  const chains = existsSync(folder) ? await checkUsageFolder(folder, pastTrustOf(options)) : [];
  printUsage(command, await sumUsage(chains, options), options);
}
