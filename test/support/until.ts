import { setTimeout as sleep } from "node:timers/promises";

// Enough for an enclave to start under Gramine on a loaded machine.
const PATIENCE_MS = 45_000;

/** Polls until `probe` gives something truthy, and gives that. */
export async function until<T>(probe: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(10)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${probe.toString()}`);
}
