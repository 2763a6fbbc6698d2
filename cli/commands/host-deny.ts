import type { Command } from "commander";
import { revokeDomains, setAdmission } from "../../sdk/host/admission.js";
import { dataDirCommand, domainOption, providerArgument, type DataDirOptions } from "../local-host.js";
import { printResult } from "../output.js";
import { examples } from "../usage.js";

export function addHostDeny(host: Command): void {
  dataDirCommand(host, "deny")
    .description("stop a provider from deploying, and take back its domains")
    .addArgument(providerArgument())
    .addOption(domainOption("take back this name, and change nothing else"))
    .addHelpText("after", examples("tfaas host deny 0123456789abcdef0123456789abcdef"))
    .action(deny);
}

async function deny(
  provider: string,
  options: DataDirOptions & { domain?: string[] },
  command: Command,
): Promise<void> {
  const { dataDir, domain: domains } = options;
  if (domains) {
    await revokeDomains(dataDir, provider, domains);
    return printResult(command, { provider, revoked: domains }, `${provider} may not serve ${domains.join(", ")}`);
  }
  await setAdmission(dataDir, provider, "denied");
  printResult(command, { denied: provider }, `${provider} may not deploy to the host in ${dataDir}`);
}
