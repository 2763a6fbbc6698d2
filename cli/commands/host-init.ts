import type { Command } from "commander";
import { initRealm } from "../../sdk/host/init.js";
import type { ModeOptions } from "../../sdk/host/mode.js";
import type { StoreOptions } from "../../sdk/host/store.js";
import { NO_COUNCIL } from "../../sdk/protocol/council.js";
import {
  dataDirCommand,
  engineOption,
  memoryOption,
  modeOption,
  tlsNameOption,
  type DataDirOptions,
} from "../local-host.js";
import { printResult, whileWaiting } from "../output.js";
import { addTermsOptions, termsOf, type TermsOptions } from "../realm-terms.js";
import { storeOption } from "../store-option.js";
import { examples, UsageError } from "../usage.js";

interface InitOptions extends DataDirOptions, ModeOptions, StoreOptions, TermsOptions {
  tlsName?: string[];
}

export function addHostInit(host: Command): void {
  addTermsOptions(dataDirCommand(host, "init"))
    .description("make a realm, whose council and tenants are then fixed; starts no host")
    .option("--no-council", "instead of --council: nobody can ever move the realm to another runtime")
    .addOption(modeOption("default: sgx on a machine that has it, or else emulated"))
    .addOption(engineOption("default: v8"))
    .addOption(memoryOption("the most that the enclave will need; in sgx mode, this picks its size"))
    .addOption(storeOption("where to keep the records, if not in the data folder"))
    .addOption(tlsNameOption())
    .addHelpText(
      "after",
      examples(
        "tfaas host init --council $ANN,$BOB,$EVE --threshold 2",
        "tfaas host init --no-council --tenant 0123456789abcdef0123456789abcdef",
      ),
    )
    .action(init);
}

async function init(options: InitOptions, command: Command): Promise<void> {
  const { dataDir, engine, memoryMb, store, tlsName: tlsNames } = options;
  const terms = termsOf(options);
  if (options.council === undefined) {
    throw new UsageError(
      "A realm's council is fixed for good, so it must be explicit. Add --no-council, or --council and --threshold.",
    );
  }
  const { mode } = await whileWaiting("Making the realm", () =>
    initRealm({ dataDir, mode: options.mode, engine, memoryMb, store, tlsNames, ...terms }),
  );
  const { council = NO_COUNCIL, tenant: tenants = "anyone" } = terms;
  const who = council.threshold > 0 ? `a council of ${council.threshold} of ${council.keys.length}` : "no council";
  const text = `Made a realm for ${tenants}, with ${who}, in ${dataDir} (${mode}). "tfaas host start" serves it.`;
  printResult(command, { dataDir, mode, council, tenants }, text);
}
