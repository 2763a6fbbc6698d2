import type { Command } from "commander";
import { initRealm } from "../../sdk/host/init.js";
import type { ModeOptions } from "../../sdk/host/mode.js";
import { parseFunctionId, parseProviderId } from "../../sdk/protocol/names.js";
import { dataDirCommand, memoryOption, modeOption, tlsNameOption, type DataDirOptions } from "../local-host.js";
import { printResult } from "../output.js";
import { checkUsage, examples, UsageError } from "../usage.js";

interface InitOptions extends DataDirOptions, ModeOptions {
  council?: false;
  tenant?: string;
  tlsName?: string[];
}

export function addHostInit(host: Command): void {
  dataDirCommand(host, "init")
    .description("make a realm, whose council and tenants are then fixed; starts no host")
    .addOption(host.createOption("--council <keys>").argParser(refuseCouncil).hideHelp())
    .addOption(host.createOption("--threshold <count>").argParser(refuseCouncil).hideHelp())
    .option("--no-council", "required: nobody can ever move the realm to another runtime")
    .option("--tenant <provider or id>", "the one provider, or function, that the realm is for", parseTenant)
    .addOption(modeOption("default: sgx on a machine that has it, or else emulated"))
    .addOption(memoryOption("the most that the enclave will need; in sgx mode, this picks its size for good"))
    .addOption(tlsNameOption())
    .addHelpText("after", examples("tfaas host init --no-council --tenant 0123456789abcdef0123456789abcdef"))
    .action(init);
}

async function init(options: InitOptions, command: Command): Promise<void> {
  const { dataDir, council, tenant, tlsName: tlsNames } = options;
  if (council !== false) {
    throw new UsageError("A realm's council is fixed for good, so it must be explicit. Add --no-council.");
  }
  const { mode } = await initRealm({ ...options, tlsNames });
  const tenants = tenant ?? "anyone";
  const text = `Made a realm for ${tenants}, with no council, in ${dataDir} (${mode}). "tfaas host start" serves it.`;
  printResult(command, { dataDir, mode, council: { keys: [], threshold: 0 }, tenants }, text);
}

function parseTenant(text: string): string {
  return checkUsage(() => (text.includes("/") ? parseFunctionId(text, "").text : parseProviderId(text)));
}

function refuseCouncil(): never {
  throw new UsageError("This version of tfaas has no councils. Use --no-council.");
}
