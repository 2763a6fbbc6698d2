import type { Command } from "commander";
import { DEFAULT_QUOTA, quotaOf, setAdmission, type Quota } from "../../sdk/host/admission.js";
import { domainsOf } from "../../sdk/host/domain-grants.js";
import { dataDirCommand, domainOption, providerArgument, type DataDirOptions } from "../local-host.js";
import { printResult } from "../output.js";
import { examples, wholeNumber } from "../usage.js";

type AllowOptions = DataDirOptions & Partial<Quota> & { domain?: string[] };

export function addHostAllow(host: Command): void {
  const { maxFunctions, maxMb } = DEFAULT_QUOTA;
  dataDirCommand(host, "allow")
    .description("let a provider deploy, change its quota, or grant it a domain")
    .addArgument(providerArgument())
    .option(
      "--max-functions <count>",
      `how many it may have (at first ${maxFunctions})`,
      wholeNumber("--max-functions", 1),
    )
    .option("--max-mb <MiB>", `how much they may take in the store (at first ${maxMb})`, wholeNumber("--max-mb", 1))
    .addOption(domainOption("a name that it may serve, in place of whoever had it"))
    .addHelpText(
      "after",
      examples(
        "tfaas host allow 0123456789abcdef0123456789abcdef --max-functions 50",
        "tfaas host allow 0123456789abcdef0123456789abcdef --domain app.example.com",
      ),
    )
    .action(allow);
}

async function allow(provider: string, options: AllowOptions, command: Command): Promise<void> {
  const { dataDir, domain } = options;
  const { maxFunctions, maxMb } = { ...DEFAULT_QUOTA, ...quotaOf(dataDir, provider), ...options };
  await setAdmission(dataDir, provider, { maxFunctions, maxMb }, domain);
  const domains = domainsOf(dataDir, provider);
  const lines = [
    `${provider} may deploy to the host in ${dataDir}: up to ${maxFunctions} functions and ${maxMb} MiB`,
    ...domains.map((hostname) => `It may serve ${hostname}`),
  ];
  const value = { allowed: provider, maxFunctions, maxMb, ...(domains.length > 0 && { domains }) };
  printResult(command, value, lines.join("\n"));
}
