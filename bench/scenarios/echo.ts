import { h2loadDriver } from "../load/h2load.js";
import type { Load, LoadResult } from "../load/load.js";
import { driveWithSdk } from "../load/sdk.js";
import { quantile } from "../measure/statistics.js";
import { cpuSeconds } from "../measure/usage.js";
import { nodeHttps } from "../servers/node-https.js";
import type { Server } from "../servers/server.js";
import { tfaas } from "../servers/tfaas.js";
import { workerd } from "../servers/workerd.js";
import type { Contender } from "./scenario.js";

export const echo = "(input) => input";
export const echoInput = { id: 48213, name: "Ada Lovelace", income: 52000, tags: ["new", "verified"], score: 0.875 };

export const echoMetrics = {
  requestsPerCpuSecond: { label: "requests per second of server CPU", better: "higher" },
  requestsPerSecond: { label: "requests per second", better: "higher" },
  p50Us: { label: "p50 latency, µs", better: "lower" },
  p99Us: { label: "p99 latency, µs", better: "lower" },
} as const;

export type EchoMetric = keyof typeof echoMetrics;

/** Each server with a JSON echo loaded and warm, ready to be put under a load. */
export async function echoContenders(concurrency: number, durationMs: number): Promise<Contender<EchoMetric>[]> {
  const load: Load = { input: echoInput, output: echoInput, concurrency, durationMs };
  const contenders: Contender<EchoMetric>[] = [];
  for (const runtime of [tfaas, workerd, nodeHttps]) {
    const server = await (await runtime.install([echo])).start();
    contenders.push(contender(runtime.name, runtime !== tfaas, server, h2loadDriver(server, load)));
  }
  const server = await (await tfaas.install([echo])).start();
  contenders.push(contender("tfaas SDK", false, server, () => driveWithSdk(server, load)));
  // Unrecorded, to warm each server and to size its runs.
  for (const { measure } of contenders) await measure();
  return contenders;
}

function contender(name: string, isPeer: boolean, server: Server, drive: () => Promise<LoadResult>) {
  const measure = async () => {
    const cpuBefore = cpuSeconds(server.pids);
    const { latenciesUs, seconds } = await drive();
    return {
      requestsPerCpuSecond: latenciesUs.length / (cpuSeconds(server.pids) - cpuBefore),
      requestsPerSecond: latenciesUs.length / seconds,
      p50Us: quantile(latenciesUs, 0.5),
      p99Us: quantile(latenciesUs, 0.99),
    };
  };
  return { name, isPeer, measure, tearDown: server.stop };
}
