import type { Command } from "commander";
import { TfaasError } from "../../sdk/errors.js";
import { checkUsageFolder } from "../../sdk/usage/folder.js";
import { sumUsage } from "../../sdk/usage/totals.js";
import { offlineCommand, pastTrustOf, type TrustOptions } from "../trust-options.js";
import { addUsageOptions, printUsage, type UsageOptions } from "../usage-output.js";
import { examples } from "../usage.js";

export function addVerifyUsage(verify: Command): void {
  addUsageOptions(offlineCommand(verify, "usage"))
    .description("check and sum the usage reports that an operator sent with a bill")
    .argument("<folder>", "a provider's folder of reports, under the provider's id, or one that holds such folders")
    .addHelpText("after", examples("tfaas verify usage ./usage --since 2026-12-01"))
    .action(verifyUsage);
}

async function verifyUsage(folder: string, options: TrustOptions & UsageOptions, command: Command): Promise<void> {
  const chains = await checkUsageFolder(folder, pastTrustOf(options));
  if (chains.every(({ reports, flaws }) => reports.length + flaws.length === 0)) {
    const nextStep = "They belong in a folder that is named by their provider's id.";
    throw new TfaasError("BAD_INPUT", `${folder} has no usage reports. ${nextStep}`);
  }
  printUsage(command, await sumUsage(chains, options), options);
}
