import type { Command } from "commander";
import { DEFAULT_QUOTA, setAdmission, type Quota } from "../../sdk/host/admission.js";
import { dataDirCommand, providerArgument, type DataDirOptions } from "../local-host.js";
import { printResult } from "../output.js";
import { examples, wholeNumber } from "../usage.js";

export function addHostAllow(host: Command): void {
  const { maxFunctions, maxMb } = DEFAULT_QUOTA;
  dataDirCommand(host, "allow")
    .description("let a provider deploy, or change its quota")
    .addArgument(providerArgument())
    .option("--max-functions <count>", "how many it may have", wholeNumber("--max-functions", 1), maxFunctions)
    .option("--max-mb <MiB>", "how much they may take in the store", wholeNumber("--max-mb", 1), maxMb)
    .addHelpText("after", examples("tfaas host allow 0123456789abcdef0123456789abcdef --max-functions 50"))
    .action(allow);
}

async function allow(provider: string, options: DataDirOptions & Quota, command: Command): Promise<void> {
  const { dataDir, maxFunctions, maxMb } = options;
  await setAdmission(dataDir, provider, { maxFunctions, maxMb });
  const text = `${provider} may deploy to the host in ${dataDir}: up to ${maxFunctions} functions and ${maxMb} MiB`;
  printResult(command, { allowed: provider, maxFunctions, maxMb }, text);
}
