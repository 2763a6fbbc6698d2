import type { Command } from "commander";
import { parseFunctionId } from "../../sdk/protocol/names.js";
import { readNodeUsage, sumNodes, type NodeUsage } from "../../sdk/usage/own-usage.js";
import {
  attestTarget,
  connectedCommand,
  functionArgument,
  targetOf,
  useAndClose,
  type ConnectionOptions,
} from "../connection.js";
import { warn, whileWaiting } from "../output.js";
import { pastTrustOf } from "../trust-options.js";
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
  const targets = "nodes" in target ? target.nodes.map((node) => ({ ...target, nodes: [node] })) : [target];
  const nodes: NodeUsage[] = [];
  let provider = "";
  for (const each of targets) {
    const { client, link } = await attestTarget(each, options);
    const place = "dataDir" in each ? each.dataDir : client.host;
    ({ provider } = client);
    const read = () => readNodeUsage({ link, provider, place, trust: pastTrustOf(options) });
    nodes.push(await useAndClose(client, () => whileWaiting("Checking the reports", read)));
  }
  const usage = await sumNodes(nodes, options);
  if (nodes.some(({ keys }) => keys.isInCluster)) {
    const count = usage.nodes === 1 ? "one node" : `${usage.nodes} nodes`;
    warn(`This is the usage on ${count} of a cluster. For all of it, give --host every node's own address.`);
  }
  const wanted = nameOrId && parseFunctionId(nameOrId, provider).text;
  const rows = usage.rows.filter((row) => !wanted || `${row.provider}/${row.function}` === wanted);
  printUsage(command, { ...usage, rows }, options);
}
