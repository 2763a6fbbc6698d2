import type { Client } from "../../sdk/index.js";
import { median } from "../measure/statistics.js";
import { cpuSeconds } from "../measure/usage.js";
import { startSharedHost } from "../servers/shared-host.js";
import { echo, echoInput } from "./echo.js";
import type { Sample, Scenario } from "./scenario.js";

const metrics = {
  p50Us: { label: "p50 latency, one call at a time, µs", better: "lower" },
  cpuUs: { label: "server CPU, one call at a time, µs", better: "lower" },
  loadedCpuUs: { label: "server CPU, with 64 calls in flight, µs", better: "lower" },
} as const;

type Metric = keyof typeof metrics;

const hopCount = 8;
const chain = `
  export const config = { calls: ["echo"] };
  export default async (input, ctx) => {
    for (let hop = 0; hop < ${hopCount}; hop++) input = await ctx.call("echo", input);
    return input;
  };`;

export const hops: Scenario<Metric> = {
  description: `the JSON echo through the SDK, and what each of ${hopCount} echoes by ctx.call adds to a call`,
  metrics,
  async setUp({ durationMs }) {
    const host = await startSharedHost();
    const client = await host.newProvider();
    await client.deploy([await host.build("echo", `export default ${echo};`), await host.build("chain", chain)]);
    const pids = await host.pids();
    const measure = async (name: string): Promise<Sample<Metric>> => {
      const alone = await drive(client, pids, name, 1, durationMs / 2);
      return { ...alone, loadedCpuUs: (await drive(client, pids, name, 64, durationMs / 2)).cpuUs };
    };
    const measureHop = async (): Promise<Sample<Metric>> => {
      const [direct, chained] = [await measure("echo"), await measure("chain")];
      const perHop = (key: Metric) => (chained[key] - direct[key]) / hopCount;
      return { p50Us: perHop("p50Us"), cpuUs: perHop("cpuUs"), loadedCpuUs: perHop("loadedCpuUs") };
    };
    await measureHop();
    return [
      { name: "from outside", isPeer: true, measure: () => measure("echo"), tearDown: () => host.stop() },
      { name: "ctx.call", isPeer: false, measure: measureHop },
    ];
  },
};

async function drive(client: Client, pids: number[], name: string, concurrency: number, durationMs: number) {
  const expected = JSON.stringify(echoInput);
  const latenciesUs: number[] = [];
  const [cpuBefore, endMs] = [cpuSeconds(pids), performance.now() + durationMs];
  const keepCalling = async () => {
    for (let sentMs; (sentMs = performance.now()) < endMs;) {
      const output = JSON.stringify(await client.call(name, echoInput));
      latenciesUs.push((performance.now() - sentMs) * 1000);
      if (output !== expected) throw new Error(`${name} gave ${output}, not ${expected}`);
    }
  };
  await Promise.all(Array.from({ length: concurrency }, keepCalling));
  return { p50Us: median(latenciesUs), cpuUs: ((cpuSeconds(pids) - cpuBefore) * 1e6) / latenciesUs.length };
}
