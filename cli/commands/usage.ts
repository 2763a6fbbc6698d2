import type { Command } from "commander";
import { formatAddress } from "../../sdk/channel/address.js";
import { parseFunctionId } from "../../sdk/protocol/names.js";
import { readOwnUsage } from "../../sdk/usage/own-usage.js";
import {
  attestTarget,
  connectedCommand,
  functionArgument,
  pastTrustOf,
  targetOf,
  useAndClose,
  type ConnectionOptions,
} from "../connection.js";
import { whileWaiting } from "../output.js";
import { addUsageOptions, printUsage, type UsageOptions } from "../usage-output.js";
import { examples } from "../usage.js";

export function addUsage(program: Command): void {
  addUsageOptions(connectedCommand(program, "usage"))
    .description("check the signed reports of what your functions used, and sum them by function and tag")
    .argument("[function]", "only this one", functionArgument)
    .addHelpText("after", examples("tfaas usage", "tfaas usage score --since 2026-12-01 --csv"))
    .action(showUsage);
}

async function showUsage(nameOrId: string | undefined, options: ConnectionOptions & UsageOptions, command: Command) {
  const target = targetOf(options);
  const place = "dataDir" in target ? target.dataDir : formatAddress(target.address);
  const { client, link } = await attestTarget(target, options);
  const usage = await useAndClose(client, ({ provider }) =>
    whileWaiting("Checking the reports", () =>
      readOwnUsage({ link, provider, place, trust: pastTrustOf(options) }, options),
    ),
  );
  const wanted = nameOrId && parseFunctionId(nameOrId, client.provider).text;
  const rows = usage.rows.filter((row) => !wanted || `${row.provider}/${row.function}` === wanted);
  printUsage(command, { ...usage, rows }, options);
}
