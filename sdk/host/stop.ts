import { setTimeout as sleep } from "node:timers/promises";
import { reasonOf, systemCodeOf, TfaasError } from "../errors.js";
import { startTicksOf } from "./processes.js";
import { hostStatus } from "./status.js";

const GRACE_MS = 10_000;
const POLL_MS = 10;

/** Stops the host in `dataDir`, and waits until it and its enclave are gone. False if none was running. */
export async function stopHost(dataDir: string): Promise<boolean> {
  const status = hostStatus(dataDir);
  if (status === undefined) return false;
  const { host, enclave } = status.pids;
  const enclaveTicks = startTicksOf(enclave);
  const hostLives = () => startTicksOf(host) === status.startTicks;
  const enclaveLives = () => enclaveTicks !== undefined && startTicksOf(enclave) === enclaveTicks;

  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    if (hostLives()) send(host, signal);
    for (const deadline = Date.now() + GRACE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      if (!hostLives() && !enclaveLives()) return true;
    }
  }
  throw new TfaasError(
    "UNAVAILABLE",
    `The host in ${dataDir} will not stop. Look at processes ${host} and ${enclave}.`,
  );
}

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (cause) {
    if (systemCodeOf(cause) === "ESRCH") return;
    const message = `Cannot stop process ${pid}: ${reasonOf(cause)}. Run this as the user who started the host.`;
    throw new TfaasError("UNAUTHORIZED", message, { cause });
  }
}
