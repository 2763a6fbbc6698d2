import { driveWithSdk } from "../load/sdk.js";
import { cpuSeconds } from "../measure/usage.js";
import { startSharedHost } from "../servers/shared-host.js";
import { echoInput } from "./echo.js";
import type { Contender, Scenario } from "./scenario.js";

const metrics = { cpuUs: { label: "server CPU per call, µs", better: "lower" } } as const;

export const recording: Scenario<keyof typeof metrics> = {
  description: "JSON echo with record, and with freshContext alone as its peer; the SDK has 8 calls in flight",
  metrics,
  setUp: async ({ durationMs }) => [await contender("record", durationMs), await contender("freshContext", durationMs)],
};

/** Each has a host of its own, so that what one leaves to be stored or collected is never the other's cost. */
async function contender(key: "record" | "freshContext", durationMs: number): Promise<Contender<keyof typeof metrics>> {
  const host = await startSharedHost();
  const owner = await host.newProvider();
  const source = `export const config = { public: true, ${key}: true };\nexport default (input) => input;`;
  const names = (await owner.deploy([await host.build("echo", source)])).map(({ id }) => id);
  const pids = await host.pids();
  const load = { input: echoInput, output: echoInput, concurrency: 8, durationMs };
  const measure = async () => {
    const cpuBefore = cpuSeconds(pids);
    const { latenciesUs } = await driveWithSdk({ names, connect: () => host.newProvider() }, load);
    // Past the second for which calls wait to be stored, so that storing them counts.
    await new Promise((resolve) => setTimeout(resolve, 1200));
    return { cpuUs: ((cpuSeconds(pids) - cpuBefore) * 1e6) / latenciesUs.length };
  };
  // Unrecorded, to warm it.
  await measure();
  return { name: key, isPeer: key === "freshContext", measure, tearDown: () => host.stop() };
}
