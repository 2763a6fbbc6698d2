import type { Command } from "commander";
import { loadProviderKey } from "../../sdk/home/key-file.js";
import { approve, formatApproval } from "../../sdk/protocol/approvals.js";
import { toHex } from "../../sdk/protocol/bytes.js";
import { parseMeasurement, parseRealmId } from "../../sdk/protocol/names.js";
import { dataDirCommand } from "../local-host.js";
import { note, printResult } from "../output.js";
import { checkUsage, examples, UsageError } from "../usage.js";

export function addHostApprove(host: Command): void {
  const measurement = (text: string) => checkUsage(() => parseMeasurement(text));
  dataDirCommand(host, "approve")
    .description("as a member of a realm's council, approve one step to a new runtime; needs no host")
    .argument("<from>", 'the measurement that the realm is on, as "tfaas attest" prints', measurement)
    .argument("<to>", "the measurement that may read all of the realm, for good", measurement)
    .requiredOption("--realm <id>", 'the realm, as "tfaas attest" prints', (id) => checkUsage(() => parseRealmId(id)))
    .addHelpText("after", examples("tfaas host approve $FROM $TO --realm $REALM > ann.approval"))
    .action(approveStep);
}

async function approveStep(from: string, to: string, { realm }: { realm: string }, command: Command): Promise<void> {
  if (from === to) throw new UsageError("<from> and <to> are the same runtime. Give the new release's as <to>.");
  const key = await loadProviderKey();
  const approval = formatApproval(await approve({ realm, from, to }, key));
  const publicKey = toHex(key.publicKey);
  note(`approved with the key ${publicKey}`);
  printResult(command, { approval, realm, from, to, publicKey }, approval);
}
