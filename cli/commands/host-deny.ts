import type { Command } from "commander";
import { setAdmission } from "../../sdk/host/admission.js";
import { dataDirCommand, providerArgument, type DataDirOptions } from "../local-host.js";
import { printResult } from "../output.js";
import { examples } from "../usage.js";

export function addHostDeny(host: Command): void {
  dataDirCommand(host, "deny")
    .description("stop a provider from deploying")
    .addArgument(providerArgument())
    .addHelpText("after", examples("tfaas host deny 0123456789abcdef0123456789abcdef"))
    .action(deny);
}

async function deny(provider: string, { dataDir }: DataDirOptions, command: Command): Promise<void> {
  await setAdmission(dataDir, provider, "denied");
  printResult(command, { denied: provider }, `${provider} may not deploy to the host in ${dataDir}`);
}
