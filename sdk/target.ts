import { resolve } from "node:path";
import { formatAddress, parseAddress, parseAddresses, type Address } from "./channel/address.js";
import { TransportError } from "./channel/transport-error.js";
import { TfaasError } from "./errors.js";
import { localDataDir } from "./host/data-folder.js";
import { hostStatus } from "./host/status.js";
import { findLockPath, readLock } from "./lock/file.js";
import { parseLock, type Lock, type PinnedHost } from "./lock/format.js";

/** The host that the user means: the local one, known by its folder, or one at an address. */
export type Target = { dataDir: string; pinned?: undefined } | RemoteTarget;

interface RemoteTarget {
  /** What a lock knows the host by: the first of `nodes` that it pins, or else the first. */
  address: Address;
  nodes: Address[];
  pinned?: Pinned | undefined;
}

/** One address, or those of several nodes of a realm: in an array, or with commas between them. */
export type HostOption = string | readonly string[] | undefined;

/** What a lock holds for a host, and where that lock came from. */
export type Pinned = PinnedHost & { source: string };

/** A path, a parsed lock, or false for none. By default, the nearest `tfaas.lock`. */
export type LockOption = string | Lock | false | undefined;

/** No host was named, and a lock rules out the default. */
export class NoDefaultHost extends TfaasError {
  constructor(source: string, hosts: string[]) {
    const nextStep = `Choose with --host or TFAAS_HOST (host in the SDK): ${hosts.join(", ")}, or "local".`;
    super("BAD_INPUT", `There is no default host, since ${source} names a remote one. ${nextStep}`);
  }
}

/** Reads the `host` option, or else `TFAAS_HOST`. Undefined with neither. */
export function namedHost(host: HostOption): [Address, ...Address[]] | "local" | undefined {
  const text = (host?.toString() ?? process.env["TFAAS_HOST"])?.trim();
  if (text === "") {
    // An unset secret in CI must not send production to the local host.
    const origin = host === undefined ? "TFAAS_HOST" : "The host option";
    throw new TfaasError("BAD_INPUT", `${origin} is empty. Set it to name[:port], or to "local" for the local host.`);
  }
  if (text === undefined || text === "local") return text;
  if (!text.split(",").some((part) => part.trim() === "local")) return parseAddresses(text);
  throw new TfaasError("BAD_INPUT", `"local" cannot be one of several hosts. List the nodes of one realm.`);
}

/** The named host and its pins. With none named, the local host, unless the lock names a remote one. */
export function findTarget(host: HostOption, lockOption?: LockOption): Target {
  const nodes = namedHost(host);
  if (nodes === "local") return { dataDir: localDataDir() };
  const { lock, source } = loadLock(lockOption) ?? { lock: undefined, source: "" };
  const hosts = Object.keys(lock?.hosts ?? {});
  if (nodes === undefined) {
    if (hosts.length > 0) throw new NoDefaultHost(source, hosts);
    return { dataDir: localDataDir() };
  }
  const pinOf = (node: Address) => lock?.hosts[formatAddress(node)];
  const address = nodes.find(pinOf) ?? nodes[0];
  const pinned = pinOf(address);
  const stray = nodes.find((node) => pinOf(node) && pinOf(node)?.realm !== pinned?.realm);
  if (stray) {
    const both = `${formatAddress(address)} and ${formatAddress(stray)}`;
    throw new TfaasError("BAD_INPUT", `${both} are different realms in ${source}. List the nodes of one realm.`);
  }
  // Whoever passes a lock counts on its pins, which another spelling of the host would drop.
  if (lockOption && pinned === undefined) {
    const others = hosts.length > 0 ? `, only ${hosts.join(" and ")}` : "";
    const nextStep = 'Use a host as the lock spells it, or add this one with "tfaas lock".';
    throw new TfaasError("BAD_INPUT", `There is no ${formatAddress(address)} in ${source}${others}. ${nextStep}`);
  }
  return { address, nodes, pinned: pinned && { ...pinned, source } };
}

export function nodesOf(target: Target): Address[] {
  if ("address" in target) return target.nodes;
  const status = hostStatus(target.dataDir);
  if (status) return [parseAddress(status.address)];
  throw new TransportError(
    "absent",
    `No host is running in ${target.dataDir}. Run "tfaas host start" in its project, or name a host with TFAAS_HOST.`,
  );
}

export function loadLock(option: LockOption): { lock: Lock; source: string } | undefined {
  if (option === false) return undefined;
  if (typeof option === "object") return { lock: parseLock(option, "The lock option"), source: "the lock option" };
  if (option !== undefined && (typeof option !== "string" || option === "")) {
    throw new TfaasError("BAD_INPUT", "lock must be a path, a parsed tfaas.lock, or false. Leave it out to search.");
  }
  const source = option === undefined ? findLockPath() : resolve(option);
  return source === undefined ? undefined : { lock: readLock(source), source };
}
