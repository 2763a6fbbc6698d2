import { join } from "node:path";
import { readVersioned } from "../home/files.js";
import { mayHoldFile, startTicksOf } from "./processes.js";

/** What a running host publishes in its data folder, as `host.json`. */
export interface HostStatus {
  address: string;
  mode: string;
  pids: { host: number; enclave: number };
  startTicks: number;
}

/** The host that runs in `dataDir` now, if any. */
export function hostStatus(dataDir: string): HostStatus | undefined {
  const { address, mode, pids, startTicks } = readVersioned(join(dataDir, "host.json"), 1) ?? {};
  const { host, enclave } = Object(pids) as Record<string, unknown>;
  if (typeof address !== "string" || typeof mode !== "string" || typeof startTicks !== "number") return undefined;
  if (typeof host !== "number" || typeof enclave !== "number") return undefined;
  // The file outlives a host that was killed, and is copied along with a project's folder.
  const isLive = startTicksOf(host) === startTicks && mayHoldFile(host, join(dataDir, "host.lock"));
  return isLive ? { address, mode, pids: { host, enclave }, startTicks } : undefined;
}
