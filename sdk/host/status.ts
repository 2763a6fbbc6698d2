import { join } from "node:path";
import { readVersioned } from "../home/files.js";
import { mayHoldFile, startTicksOf } from "./processes.js";

/** What a running host publishes in its data folder, as `host.json`. */
export interface HostStatus {
  address: string;
  mode: string;
  engine: string;
  pids: { host: number; enclave: number };
  startTicks: number;
  realm?: string;
  epoch?: number;
  /** Of the enclave that serves, by its own word. */
  measurement?: string;
  /** Whether a node on another CPU is known to have had this epoch's secret. */
  hasPeer?: boolean;
  /** The name of the folder that holds the current state. */
  state?: string;
  /** Its URL with no password, or "sqlite". */
  store?: string;
  /** What the operator should put right in the store. */
  warnings?: string[];
  /** Where /healthz, /readyz and /metrics are served, if anywhere. */
  metrics?: string;
  isStopping?: boolean;
  /** The names of the realm's certificate. */
  tlsNames?: string[];
  /** When it last read the rules of admission, by `process.hrtime`, and what went wrong then. */
  admissionReadAtNs?: string;
  admissionError?: string;
}

/** The host that runs in `dataDir` now, if any. */
export function hostStatus(dataDir: string): HostStatus | undefined {
  const published = readVersioned(join(dataDir, "host.json"), 1) ?? {};
  const { address, mode, pids, startTicks } = published;
  const { host, enclave } = Object(pids) as Record<string, unknown>;
  if (typeof address !== "string" || typeof mode !== "string" || typeof startTicks !== "number") return undefined;
  if (typeof host !== "number" || typeof enclave !== "number") return undefined;
  // The file outlives a host that was killed, and is copied along with a project's folder.
  const isLive = startTicksOf(host) === startTicks && mayHoldFile(host, join(dataDir, "host.lock"));
  return isLive ? { engine: "v8", ...published, address, mode, pids: { host, enclave }, startTicks } : undefined;
}
