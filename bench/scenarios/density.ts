import { median } from "../measure/statistics.js";
import { peakBytes } from "../measure/usage.js";
import { variantOf } from "../servers/bundles.js";
import { VARIANT } from "../servers/server.js";
import { startSharedHost, timeCall } from "../servers/shared-host.js";
import type { Scenario } from "./scenario.js";

const metrics = {
  deployMs: { label: "median deploy of one more function, ms", better: "lower" },
  coldMs: { label: "median first call of a function, ms", better: "lower" },
  warmMs: { label: "median call that follows it, ms", better: "lower" },
  randomMs: { label: "mean call at random, loaded or not, ms", better: "lower" },
  peakMb: { label: "peak resident memory of host and enclave, MB", better: "lower" },
} as const;

const batchSize = 250;
const timedDeploys = 200;
const randomCalls = 2_000;

export const density: Scenario<keyof typeof metrics> = {
  description: "many functions in a budget of 1,024 MB, each called in random order, by how many are deployed",
  metrics,
  isLong: true,
  setUp: async ({ deployed }) =>
    [Math.ceil(deployed / 10), deployed].map((count) => ({
      name: count.toLocaleString("en"),
      isPeer: count < deployed,
      measure: () => measure(count),
    })),
};

async function measure(count: number) {
  const host = await startSharedHost();
  const client = await host.newProvider();
  const built = await host.build("named", `export default (text) => text + "${VARIANT}";`);
  const indexes = Array.from({ length: count }, (_, index) => index);
  const deploy = (some: number[]) => client.deploy(some.map((index) => variantOf(built, `f${index}`, index)));
  const call = (index: number) => timeCall(client, `f${index}`, "f", `f${index}`);
  const pick = () => Math.floor(Math.random() * count);

  for (let start = 0; start < count; start += batchSize) await deploy(indexes.slice(start, start + batchSize));
  const deploys = [];
  for (let extra = 0; extra < timedDeploys; extra++) {
    const startMs = performance.now();
    await deploy([count + extra]);
    deploys.push(performance.now() - startMs);
  }

  const [cold, warm]: [number[], number[]] = [[], []];
  while (indexes.length > 0) {
    const [index = 0] = indexes.splice(Math.floor(Math.random() * indexes.length), 1);
    cold.push(await call(index));
    warm.push(await call(index));
  }
  let randomMs = 0;
  for (let calls = 0; calls < randomCalls; calls++) randomMs += (await call(pick())) / randomCalls;

  const peakMb = peakBytes(await host.pids()) / 2 ** 20;
  await host.stop();
  return { deployMs: median(deploys), coldMs: median(cold), warmMs: median(warm), randomMs, peakMb };
}
