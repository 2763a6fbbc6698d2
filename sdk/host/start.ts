import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { formatAddress, isLoopback, type Address } from "../channel/address.js";
import { TfaasError } from "../errors.js";
import { loadProviderKey } from "../home/key-file.js";
import { claimFolder, recordRun } from "../home/own-hosts.js";
import { localDataDir, prepareDataFolder } from "./data-folder.js";
import { launch, type HostProcess } from "./launch.js";
import { LOOPBACK_RANGES } from "./listen.js";
import { choosePlacement, requireMachineFor, type ModeOptions } from "./mode.js";
import { requireNativePrograms } from "./programs.js";
import { hasRealm, stateFolder } from "./state.js";
import { hostStatus, type HostStatus } from "./status.js";
import { withStore, type StoreOptions } from "./store.js";

const ANY_LOOPBACK_PORT: Address = { hostname: "127.0.0.1", port: 0 };
const BUSY_TIMEOUT_MS = 60_000;
const BUSY_POLL_MS = 100;

export interface StartOptions extends ModeOptions, StoreOptions {
  dataDir: string;
  listen?: Address | undefined;
  /** Where to serve /healthz, /readyz and /metrics. */
  metrics?: Address | undefined;
  /** Further names for the certificate of a new realm. */
  tlsNames?: readonly string[] | undefined;
  /** Private ranges, as CIDRs, that functions may reach. The local host also allows loopback. */
  allowEgress?: readonly string[] | undefined;
  /** Whether the host logs to this process's stderr, and ends with it. */
  attached?: boolean | undefined;
  /** Whether the host ends with this process, and yet logs to its file. */
  isTemporary?: boolean;
  /** Further arguments for `tfaas-host`. */
  args?: readonly string[] | undefined;
}

export interface StartedHost {
  status: HostStatus;
  /** Absent if the host was running already. */
  launched: HostProcess | undefined;
}

/** Makes sure that a host runs in the folder. The host's own lock decides between racing starts. */
export async function startHost(options: StartOptions): Promise<StartedHost> {
  requireNativePrograms();
  if (hostStatus(options.dataDir) === undefined) checkMode(options);
  const dataDir = prepareDataFolder(options.dataDir);
  const deadline = Date.now() + BUSY_TIMEOUT_MS;

  let launched: HostProcess | undefined;
  let status: HostStatus | undefined;
  while ((status = hostStatus(dataDir)) === undefined || status.isStopping) {
    if (launched) {
      launched.child.kill();
      throw new TfaasError("UNAVAILABLE", `The host started, but left no status in ${dataDir}. See its log.`);
    }
    if (Date.now() > deadline) {
      throw new TfaasError(
        "UNAVAILABLE",
        `Another process holds ${join(dataDir, "host.lock")} but serves nothing. End it.`,
      );
    }
    claimFolder(dataDir);
    if (!status) launched = await tryToLaunch(dataDir, options);
    if (!launched) await sleep(BUSY_POLL_MS);
  }

  trustOwnHost(dataDir, status);
  return { status, launched };
}

/** Gives nothing if it is worth another try. */
async function tryToLaunch(dataDir: string, options: StartOptions): Promise<HostProcess | undefined> {
  const how = { ...options, attests: true, isAttached: options.attached };
  const state = stateFolder(dataDir);
  try {
    return await withStore(dataDir, options.store, async () => launch(dataDir, await hostArguments(options), how));
  } catch (error) {
    // The host has completed an interrupted move, and Gramine's folder was made for the runtime before that.
    if (stateFolder(dataDir) !== state) return undefined;
    throw error;
  }
}

/** Has this user's clients accept the host's development root, and the runtime that it is on now. */
export function trustOwnHost(dataDir: string, { mode, pids, startTicks, measurement }: HostStatus): void {
  // Hardware is trusted for its quote, whoever started it.
  if (mode === "sgx" || measurement === undefined) return;
  recordRun(dataDir, `${pids.host}@${startTicks}/${measurement}`, () => ({
    root: fingerprintOf(readFileSync(join(dataDir, "development-root.pem"), "utf8")),
    measurement,
  }));
}

function checkMode(options: StartOptions): void {
  const { mode, engine } = choosePlacement(options.dataDir, options);
  requireMachineFor(mode, engine, options.dataDir);
  if (mode === "sgx" && !hasRealm(options.dataDir)) {
    throw new TfaasError(
      "BAD_INPUT",
      `${options.dataDir} has no realm, and on hardware none is made without being asked for. ` +
        `Run "tfaas host init" first, or add --join.`,
    );
  }
}

export function fingerprintOf(pem: string): string {
  return new X509Certificate(pem).fingerprint256.replaceAll(":", "").toLowerCase();
}

async function hostArguments(options: StartOptions): Promise<string[]> {
  const { listen = ANY_LOOPBACK_PORT, metrics, tlsNames = [], allowEgress = [] } = options;
  const isOnLoopback = isLoopback(listen.hostname);
  // A developer's functions call the servers on her own machine. An operator must ask for that.
  const isLocalHost = isOnLoopback && resolve(options.dataDir) === localDataDir();
  const args = [
    ...["--listen", formatAddress(listen)],
    ...(metrics ? ["--metrics", formatAddress(metrics)] : []),
    ...tlsNames.flatMap((name) => ["--tls-name", name]),
    ...[...(isLocalHost ? LOOPBACK_RANGES : []), ...allowEgress].flatMap((range) => ["--allow-egress", range]),
    ...(options.args ?? []),
  ];
  // Whoever can deploy can use the machine, so a host that others can reach admits only this user, and those
  // whom `host allow` names.
  return isOnLoopback ? args : [...args, "--admit", (await loadProviderKey()).provider];
}
