import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { create, toBinary } from "@bufbuild/protobuf";
import { ProviderRuleSchema } from "../../generated/tfaas/host_pb.js";
import { TfaasError } from "../errors.js";
import { parseHostname } from "../protocol/hostnames.js";
import { parseProviderId } from "../protocol/names.js";
import { prepareDataFolder } from "./data-folder.js";
import { domainsOf, grantable, removeGrant, writeGrant } from "./domain-grants.js";
import { readMessage, writeDurably } from "./durable.js";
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

/**
 * Lets a provider deploy within a quota, and grants it more `domains`, whoever had them. With `"denied"` it may not
 * deploy, and loses all of its domains. A running host has it before this resolves.
 */
export async function setAdmission(
  dataDir: string,
  provider: string,
  quota: Quota | "denied",
  domains: readonly string[] = [],
): Promise<void> {
  const name = parseProviderId(provider);
  const hostnames = domains.map((domain) => grantable(dataDir, domain));
  const rule = create(ProviderRuleSchema, { formatVersion: FORMAT_VERSION });
  prepareDataFolder(dataDir);
  if (quota === "denied") {
    for (const hostname of domainsOf(dataDir, name)) removeGrant(dataDir, hostname);
  } else {
    rule.isAllowed = true;
    rule.maxFunctions = BigInt(quota.maxFunctions);
    rule.maxBytes = BigInt(quota.maxMb) << 20n;
  }
  // A denial must not be undone by a power cut.
  writeDurably(rulePath(dataDir, name), toBinary(ProviderRuleSchema, rule));
  for (const hostname of hostnames) writeGrant(dataDir, hostname, name);
  await reloadRunningHost(dataDir);
}

/** Takes these domains back from a provider, and changes nothing else. */
export async function revokeDomains(dataDir: string, provider: string, domains: readonly string[]): Promise<void> {
  const granted = domainsOf(dataDir, parseProviderId(provider));
  const hostnames = domains.map(parseHostname);
  const unknown = hostnames.find((hostname) => !granted.includes(hostname));
  if (unknown) {
    throw new TfaasError(
      "NOT_FOUND",
      `${unknown} is not granted to ${provider}, who has ${granted.join(", ") || "none"}.`,
    );
  }
  for (const hostname of hostnames) removeGrant(dataDir, hostname);
  await reloadRunningHost(dataDir);
}

/** What a provider was last allowed, if it still is. */
export function quotaOf(dataDir: string, provider: string): Quota | undefined {
  const rule = readMessage(ProviderRuleSchema, rulePath(dataDir, provider));
  return rule?.isAllowed ? { maxFunctions: Number(rule.maxFunctions), maxMb: Number(rule.maxBytes >> 20n) } : undefined;
}

const rulePath = (dataDir: string, provider: string) => join(dataDir, "admission", provider);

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
