// The options that say which hosts to trust, for commands that connect and for those that check evidence offline.
import type { Command } from "commander";
import type { PastTrust } from "../sdk/attestation/past-evidence.js";
import { parseNamedCouncil } from "../sdk/attestation/trust-options.js";
import type { NamedCouncil, TcbStatus } from "../sdk/index.js";
import { findPastTrust } from "../sdk/past-trust.js";
import { parseMeasurement } from "../sdk/protocol/names.js";
import { namedHost } from "../sdk/target.js";
import { acceptTcbOption } from "./accept-tcb.js";
import { checkUsage, collectList, UsageError, wholeNumber } from "./usage.js";

export interface TrustOptions {
  host?: string;
  measurement?: string[];
  council?: string[];
  threshold?: number;
  acceptTcb?: TcbStatus[];
  insecureEmulated?: boolean;
}

/** Adds a command that checks what a host signed earlier. `pastTrustOf` reads its options. */
export function offlineCommand(program: Command, name: string): Command {
  const host =
    "the host whose pins in tfaas.lock apply; it is not contacted (default: TFAAS_HOST, or any that is pinned)";
  return addTrustOptions(program.command(name), "Trust options:", host);
}

/** For `verifyPastEvidence`. */
export function pastTrustOf(options: TrustOptions): PastTrust {
  checkUsage(() => namedHost(options.host));
  return findPastTrust({ host: options.host, ...trustOf(options) });
}

export function addTrustOptions(command: Command, heading: string, hostHelp: string): Command {
  return (
    command
      .optionsGroup(heading)
      .option("--host <host>", hostHelp)
      .option(
        "--measurement <hex>",
        "accept this runtime, in place of the shipped ones; may be repeated",
        collectMeasurements,
      )
      .option("--council <key,...>", "accept a realm whose council has these public keys", collectList)
      .option("--threshold <count>", "and only if that many of them must approve", wholeNumber("--threshold", 1))
      .addOption(acceptTcbOption())
      .option("--insecure-emulated", "accept an emulated host that you did not start")
      .optionsGroup("Options:")
      // Before anything slow is built or read.
      .hook("preAction", () => {
        councilOf(command.opts());
      })
  );
}

/** As the SDK spells them. */
export function trustOf(options: TrustOptions) {
  const { measurement: measurements, acceptTcb, insecureEmulated } = options;
  return { measurements, council: councilOf(options), acceptTcb, insecureEmulated };
}

function councilOf({ council: keys, threshold }: TrustOptions): NamedCouncil | undefined {
  if (keys) return checkUsage(() => parseNamedCouncil({ keys, threshold }));
  if (threshold !== undefined) throw new UsageError("--threshold belongs to a council. Name its keys with --council.");
  return undefined;
}

function collectMeasurements(list: string, earlier: string[] = []): string[] {
  return collectList(list, earlier).map((hex) => checkUsage(() => parseMeasurement(hex)));
}
