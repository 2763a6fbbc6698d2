import { driveWithHttps } from "../load/https.js";
import type { Load, LoadResult } from "../load/load.js";
import { driveWithSdk } from "../load/sdk.js";
import { quantile } from "../measure/statistics.js";
import { liveThreadsCpuNs } from "../measure/usage.js";
import { nodeHttps } from "../servers/node-https.js";
import { VARIANT, type Server } from "../servers/server.js";
import { tfaas } from "../servers/tfaas.js";
import { workerd } from "../servers/workerd.js";
import type { Contender } from "./scenario.js";

export const echo = "(input) => input";
export const echoInput = { id: 48213, name: "Ada Lovelace", income: 52000, tags: ["new", "verified"], score: 0.875 };
export const echoLoad = { input: echoInput, output: echoInput, concurrency: 64 };

/** For many copies: each adds its index, which shows that the right one has answered. */
export const signedEcho = `(input) => { input.by = "${VARIANT}"; return input; }`;
export const signedEchoLoad = { ...echoLoad, output: (index: number) => ({ ...echoInput, by: String(index) }) };

/** Enough for a JIT to settle. */
export const warmUpCalls = 20_000;

export const echoMetrics = {
  requestsPerCpuSecond: { label: "requests per second of server CPU", better: "higher" },
  requestsPerSecond: { label: "requests per second", better: "higher" },
  p50Us: { label: "p50 latency, µs", better: "lower" },
  p99Us: { label: "p99 latency, µs", better: "lower" },
} as const;

export type EchoMetric = keyof typeof echoMetrics;

/** Each server with a JSON echo loaded and warm, ready to be put under a load. */
export async function echoContenders(concurrency: number, durationMs: number): Promise<Contender<EchoMetric>[]> {
  const load: Load = { ...echoLoad, concurrency, durationMs };
  const contenders: Contender<EchoMetric>[] = [];
  for (const runtime of [tfaas, workerd, nodeHttps]) {
    const server = await (await runtime.install(echo)).start();
    await driveWithHttps(server, { ...echoLoad, durationMs: Infinity, calls: warmUpCalls });
    contenders.push(contender(runtime.name, runtime !== tfaas, server, () => driveWithHttps(server, load)));
  }
  const server = await (await tfaas.install(echo)).start();
  await driveWithSdk(server, { ...echoLoad, durationMs: 2 * durationMs });
  return [...contenders, contender("tfaas SDK", false, server, () => driveWithSdk(server, load))];
}

function contender(name: string, isPeer: boolean, server: Server, drive: () => Promise<LoadResult>) {
  const measure = async () => {
    const { latenciesUs, seconds, perCpuSecond } = await withCpu(server, drive);
    return {
      requestsPerCpuSecond: perCpuSecond,
      requestsPerSecond: latenciesUs.length / seconds,
      p50Us: quantile(latenciesUs, 0.5),
      p99Us: quantile(latenciesUs, 0.99),
    };
  };
  return { name, isPeer, measure, tearDown: server.stop };
}

/** Adds the calls for each second of the server's CPU. */
export async function withCpu({ pids }: Pick<Server, "pids">, drive: () => Promise<LoadResult>) {
  const beforeNs = liveThreadsCpuNs(pids);
  const result = await drive();
  return { ...result, perCpuSecond: (result.latenciesUs.length * 1e9) / (liveThreadsCpuNs(pids) - beforeNs) };
}
