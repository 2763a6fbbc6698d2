import { setTimeout as sleep } from "node:timers/promises";
import { TfaasError } from "../errors.js";
import { signalHost, startTicksOf } from "./processes.js";
import { hostStatus } from "./status.js";

// The host gives up on draining after 35 s.
const PATIENCE_MS = { SIGTERM: 40_000, SIGKILL: 10_000 };
const POLL_MS = 10;

/** Drains the host in `dataDir`, and waits until it and its enclave are gone. False if none was running. */
export async function stopHost(dataDir: string): Promise<boolean> {
  const status = hostStatus(dataDir);
  if (status === undefined) return false;
  const { host, enclave } = status.pids;
  const enclaveTicks = startTicksOf(enclave);
  const hostLives = () => startTicksOf(host) === status.startTicks;
  const enclaveLives = () => enclaveTicks !== undefined && startTicksOf(enclave) === enclaveTicks;

  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    // A second SIGTERM would cut the drain short.
    if (hostLives() && !(signal === "SIGTERM" && status.isStopping)) signalHost(host, signal);
    for (const deadline = Date.now() + PATIENCE_MS[signal]; Date.now() < deadline; await sleep(POLL_MS)) {
      if (!hostLives() && !enclaveLives()) return true;
    }
  }
  throw new TfaasError(
    "UNAVAILABLE",
    `The host in ${dataDir} will not stop. Look at processes ${host} and ${enclave}.`,
  );
}
