import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { create, toBinary } from "@bufbuild/protobuf";
import { ProviderRuleSchema } from "../../generated/tfaas/host_pb.js";
import { TfaasError } from "../errors.js";
import { parseProviderId } from "../protocol/names.js";
import { prepareDataFolder } from "./data-folder.js";
import { writeDurably } from "./durable.js";
import { signalHost } from "./processes.js";
import { hostStatus } from "./status.js";

const FORMAT_VERSION = 1;
const RELOAD_TIMEOUT_MS = 20_000;
const POLL_MS = 5;

export interface Quota {
  maxFunctions: number;
  maxMb: number;
}

export const DEFAULT_QUOTA: Quota = { maxFunctions: 1_000, maxMb: 1_024 };

/** Lets a provider deploy within a quota, or with `"denied"` not at all. A running host has it before this resolves. */
export async function setAdmission(dataDir: string, provider: string, quota: Quota | "denied"): Promise<void> {
  const name = parseProviderId(provider);
  const rule = create(ProviderRuleSchema, { formatVersion: FORMAT_VERSION });
  if (quota !== "denied") {
    rule.isAllowed = true;
    rule.maxFunctions = BigInt(quota.maxFunctions);
    rule.maxBytes = BigInt(quota.maxMb) << 20n;
  }
  // A denial must not be undone by a power cut.
  writeDurably(join(prepareDataFolder(dataDir), "admission", name), toBinary(ProviderRuleSchema, rule));
  await reloadRunningHost(dataDir);
}

async function reloadRunningHost(dataDir: string): Promise<void> {
  const writtenAtNs = process.hrtime.bigint();
  const deadline = Date.now() + RELOAD_TIMEOUT_MS;
  let status = hostStatus(dataDir);
  if (status) signalHost(status.pids.host, "SIGUSR1");
  while (status && BigInt(status.admissionReadAtNs ?? 0) < writtenAtNs) {
    if (Date.now() > deadline) throw notInForce(`it did not answer. Look at process ${status.pids.host} and its log.`);
    await sleep(POLL_MS);
    status = hostStatus(dataDir);
  }
  if (status?.admissionError) throw notInForce(status.admissionError);
}

function notInForce(reason: string): TfaasError {
  return new TfaasError("UNAVAILABLE", `The rule is saved, but the running host has not taken it: ${reason}`);
}
