import type { Command } from "commander";
import type { Approval } from "../../generated/tfaas/attestation_pb.js";
import { TfaasError } from "../../sdk/errors.js";
import { readIfPresent } from "../../sdk/home/files.js";
import { upgradeHost } from "../../sdk/host/move.js";
import { APPROVAL_PREFIX, parseApproval } from "../../sdk/protocol/approvals.js";
import { dataDirCommand, memoryOption, pccsOption, type DataDirOptions } from "../local-host.js";
import { printResult, withProgress } from "../output.js";
import { examples } from "../usage.js";

interface UpgradeOptions extends DataDirOptions {
  memoryMb?: number;
  pccs?: string;
}

export function addHostUpgrade(host: Command): void {
  dataDirCommand(host, "upgrade")
    .description("move the realm and its data to this release's runtime, and to a new master secret")
    .argument("<approval...>", 'each a line from "tfaas host approve", or a file that holds one')
    .addOption(memoryOption("a new budget for the enclave; under Gramine, this picks its size"))
    .addOption(pccsOption("only for a host that is stopped"))
    .addHelpText("after", examples("tfaas host upgrade ann.approval bob.approval"))
    .action(upgrade);
}

async function upgrade(given: string[], options: UpgradeOptions, command: Command): Promise<void> {
  const approvals = await Promise.all(given.map(readApproval));
  const { realm, epoch, measurement } = await withProgress("Moving the realm to the new runtime", () =>
    upgradeHost({ ...options, approvals }),
  );
  const text =
    `Realm ${realm} is now on runtime ${measurement}, in epoch ${epoch}.\n` +
    `Earlier backups and the realm's other nodes are of the old epoch. Take a new backup, and join those nodes again.`;
  printResult(command, { realm, epoch, measurement }, text);
}

async function readApproval(given: string, index: number): Promise<Approval> {
  if (given.startsWith(APPROVAL_PREFIX)) return parseApproval(given, `Approval ${index + 1}`);
  const text = readIfPresent(given);
  if (text === undefined)
    throw new TfaasError("BAD_INPUT", `There is no file ${given}. Give an approval, or its file.`);
  return parseApproval(text, given);
}
