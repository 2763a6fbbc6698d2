import { randomUUID } from "node:crypto";
import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { create, fromBinary, toBinary, type DescMessage, type MessageShape } from "@bufbuild/protobuf";
import { DomainGrantSchema, ProviderRuleSchema } from "../../generated/tfaas/host_pb.js";
import { reasonOf, TfaasError } from "../errors.js";
import { parseHostname } from "../protocol/hostnames.js";
import { parseProviderId } from "../protocol/names.js";
import { prepareDataFolder } from "./data-folder.js";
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
    for (const hostname of domainsOf(dataDir, name)) writeDurably(grantPath(dataDir, hostname), undefined);
  } else {
    rule.isAllowed = true;
    rule.maxFunctions = BigInt(quota.maxFunctions);
    rule.maxBytes = BigInt(quota.maxMb) << 20n;
  }
  writeDurably(rulePath(dataDir, name), toBinary(ProviderRuleSchema, rule));
  const grant = toBinary(
    DomainGrantSchema,
    create(DomainGrantSchema, { formatVersion: FORMAT_VERSION, provider: name }),
  );
  for (const hostname of hostnames) writeDurably(grantPath(dataDir, hostname), grant);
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
  for (const hostname of hostnames) writeDurably(grantPath(dataDir, hostname), undefined);
  await reloadRunningHost(dataDir);
}

/** The names that are granted to a provider, in order. */
export function domainsOf(dataDir: string, provider: string): string[] {
  const folder = grantPath(dataDir, "");
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => !name.startsWith(".")) : [];
  return names.filter((name) => readRule(DomainGrantSchema, grantPath(dataDir, name))?.provider === provider).sort();
}

/** What a provider was last allowed, if it still is. */
export function quotaOf(dataDir: string, provider: string): Quota | undefined {
  const rule = readRule(ProviderRuleSchema, rulePath(dataDir, provider));
  return rule?.isAllowed ? { maxFunctions: Number(rule.maxFunctions), maxMb: Number(rule.maxBytes >> 20n) } : undefined;
}

const rulePath = (dataDir: string, provider: string) => join(dataDir, "admission", provider);
const grantPath = (dataDir: string, hostname: string) => join(dataDir, "admission", "domains", hostname);

/** The enclave ignores a grant of one of the realm's names. This says so early, where it can tell. */
function grantable(dataDir: string, domain: string): string {
  const hostname = parseHostname(domain);
  const realmNames = hostStatus(dataDir)?.tlsNames ?? ["localhost"];
  if (!realmNames.includes(hostname) && !hostname.endsWith(".tfaas.internal")) return hostname;
  throw new TfaasError("BAD_INPUT", `${hostname} is the realm's own name, which all providers share. Grant another.`);
}

/** Nothing for a damaged file either, which the host reports, and a new rule replaces. */
function readRule<Schema extends DescMessage>(schema: Schema, path: string): MessageShape<Schema> | undefined {
  try {
    return fromBinary(schema, readFileSync(path));
  } catch {
    return undefined;
  }
}

/** No bytes remove the file. A denial must not be undone by a power cut, so the folders are flushed too. */
function writeDurably(path: string, bytes: Uint8Array | undefined): void {
  const folder = dirname(path);
  const draft = join(folder, `.${randomUUID()}.tmp`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    try {
      if (bytes) writeFileSync(draft, bytes, { mode: 0o600, flush: true });
      if (bytes) renameSync(draft, path);
    } finally {
      rmSync(bytes ? draft : path, { force: true });
    }
    for (const changed of [folder, dirname(folder)]) {
      const descriptor = openSync(changed, "r");
      fsyncSync(descriptor);
      closeSync(descriptor);
    }
  } catch (cause) {
    const message = `Cannot write ${path}: ${reasonOf(cause)}. Run this as the host's user, with room on the disk.`;
    throw new TfaasError("UNAVAILABLE", message, { cause });
  }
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
