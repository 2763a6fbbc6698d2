import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "../../bundler/index.js";
import { ScratchProject } from "../../scripts/lib/scratch-project.js";
import type { Engine } from "../../sdk/host/engine.js";
import type { Bundle, Client } from "../../sdk/index.js";
import { driveWithSdk } from "../load/sdk.js";
import { liveThreadsCpuNs, pssBytes } from "../measure/usage.js";
import type { Options } from "../options.js";
import { connectTo } from "../servers/tfaas.js";
import type { Contender, Metric, Sample, Scenario } from "./scenario.js";
import { exampleOf, workloadNames } from "./workloads.js";

const names = ["echo", ...workloadNames];
const concurrency = 8;
// Each takes a build.
const mostSmallFunctions = 300;

const metrics: Record<string, Metric> = {
  coldStartMs: { label: "a small function's cold start to the first answer, ms", better: "lower" },
  coldStartCpuMs: { label: "server CPU per cold start, ms", better: "lower" },
  memoryMb: { label: "memory per small function (PSS), MB", better: "lower" },
};
for (const name of names) {
  metrics[`${name}FirstCallMs`] = { label: `${name}: the first call, which loads it, ms`, better: "lower" };
  metrics[`${name}PerCpuSecond`] = { label: `${name}: calls per second of server CPU`, better: "higher" };
}

interface Workload {
  name: string;
  built: Bundle;
  input: unknown;
  /** The first that either engine gave. All others must be the same. */
  output?: unknown;
}

/** Both are called through the SDK, as the lean one serves no HTTPS. Each round has a new host. */
export const engines: Scenario = {
  description: "the lean engine, with V8 as its peer, on the workloads of Trust More, Serverless",
  metrics,
  async setUp(options) {
    const workloads: Workload[] = [];
    for (const name of names) {
      const { file, input } = exampleOf(name);
      workloads.push({ name, input, built: await bundle(file) });
    }
    const small = await buildSmallFunctions(Math.min(options.functions, mostSmallFunctions) + 1);
    return [await contender("lean", small, workloads, options), await contender("v8", small, workloads, options)];
  },
};

async function buildSmallFunctions(count: number): Promise<Bundle[]> {
  const { folder } = new ScratchProject();
  const bundles = [];
  for (let index = 0; index < count; index++) {
    writeFileSync(join(folder, `f${index}.js`), `export default (input) => ({ sum: input.term + ${index} });`);
    bundles.push(await bundle(join(folder, `f${index}.js`)));
  }
  return bundles;
}

async function contender(engine: Engine, small: Bundle[], workloads: Workload[], options: Options): Promise<Contender> {
  const project = new ScratchProject();
  async function withHost<T>(use: (client: Client, pids: number[], address: string) => Promise<T>): Promise<T> {
    const { address, pids, stop } = await project.startHost("--engine", engine);
    const client = await connectTo(project, address);
    try {
      return await use(client, [pids.host, pids.enclave], address);
    } finally {
      await client.close();
      stop();
    }
  }
  await withHost((client) => client.deploy([...small, ...workloads.map(({ built }) => built)]));

  const measure = () =>
    withHost(async (client, pids, address) => {
      const sample = await measureLoading(client, pids, small.length - 1);
      for (const workload of workloads) {
        const { name, input } = workload;
        const startMs = performance.now();
        const first = await client.call(name, input);
        sample[`${name}FirstCallMs`] = performance.now() - startMs;
        const server = { connect: () => connectTo(project, address), names: [name] };
        const load = { input, output: (workload.output ??= first), concurrency, durationMs: options.durationMs };
        // V8 compiles what is hot, which is not to count.
        await driveWithSdk(server, { ...load, durationMs: load.durationMs / 3 });
        const cpuBeforeNs = liveThreadsCpuNs(pids);
        const { latenciesUs } = await driveWithSdk(server, load);
        sample[`${name}PerCpuSecond`] = (latenciesUs.length / (liveThreadsCpuNs(pids) - cpuBeforeNs)) * 1e9;
      }
      return sample;
    });
  return { name: engine, isPeer: engine === "v8", measure };
}

async function measureLoading(client: Client, pids: number[], count: number): Promise<Sample> {
  const call = async (index: number) => {
    const { sum } = (await client.call(`f${index}`, { term: 1 })) as { sum: number };
    if (sum !== 1 + index) throw new Error(`f${index} gave ${sum}, not ${1 + index}`);
  };
  // The first pays for what all share.
  await call(0);
  const before = { bytes: pssBytes(pids), cpuNs: liveThreadsCpuNs(pids), ms: performance.now() };
  for (let index = 1; index <= count; index++) await call(index);
  return {
    coldStartMs: (performance.now() - before.ms) / count,
    coldStartCpuMs: (liveThreadsCpuNs(pids) - before.cpuNs) / 1e6 / count,
    memoryMb: (pssBytes(pids) - before.bytes) / 1e6 / count,
  };
}
