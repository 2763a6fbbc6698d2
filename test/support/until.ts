import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `probe` gives something truthy, and gives that. */
export async function until<T>(probe: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + 20_000; Date.now() < deadline; await sleep(10)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${probe.toString()}`);
}
