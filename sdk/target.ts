import { resolve } from "node:path";
import { formatAddress, parseAddress, type Address } from "./channel/address.js";
import { TransportError } from "./channel/transport-error.js";
import { TfaasError } from "./errors.js";
import { localDataDir } from "./host/data-folder.js";
import { hostStatus } from "./host/status.js";
import { findLockPath, readLock } from "./lock/file.js";
import { parseLock, type Lock, type PinnedHost } from "./lock/format.js";

/** The host that the user means: the local one, known by its folder, or one at an address. */
export type Target = { dataDir: string; pinned?: undefined } | { address: Address; pinned?: Pinned | undefined };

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
export function namedHost(host: string | undefined): Address | "local" | undefined {
  const text = (host ?? process.env["TFAAS_HOST"])?.trim();
  if (text === "") {
    // An unset secret in CI must not send production to the local host.
    const origin = host === undefined ? "TFAAS_HOST" : "The host option";
    throw new TfaasError("BAD_INPUT", `${origin} is empty. Set it to name[:port], or to "local" for the local host.`);
  }
  return text === undefined || text === "local" ? text : parseAddress(text);
}

/** The named host and its pins. With none named, the local host, unless the lock names a remote one. */
export function findTarget(host: string | undefined, lockOption?: LockOption): Target {
  const address = namedHost(host);
  if (address === "local") return { dataDir: localDataDir() };
  const { lock, source } = loadLock(lockOption) ?? { lock: undefined, source: "" };
  const hosts = Object.keys(lock?.hosts ?? {});
  if (address === undefined) {
    if (hosts.length > 0) throw new NoDefaultHost(source, hosts);
    return { dataDir: localDataDir() };
  }
  const pinned = lock?.hosts[formatAddress(address)];
  // Whoever passes a lock counts on its pins, which another spelling of the host would drop.
  if (lockOption && pinned === undefined) {
    const others = hosts.length > 0 ? `, only ${hosts.join(" and ")}` : "";
    const nextStep = 'Use a host as the lock spells it, or add this one with "tfaas lock".';
    throw new TfaasError("BAD_INPUT", `There is no ${formatAddress(address)} in ${source}${others}. ${nextStep}`);
  }
  return { address, pinned: pinned && { ...pinned, source } };
}

export function addressOf(target: Target): Address {
  if ("address" in target) return target.address;
  const status = hostStatus(target.dataDir);
  if (status) return parseAddress(status.address);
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
