// What tfaas sets out to reach, and whether a run's results do.
import type { ScenarioResult } from "../measure/rounds.js";
import { median } from "../measure/statistics.js";
import type { ScenarioName } from "../options.js";

interface Target {
  work: string;
  scenario: ScenarioName;
  metric: string;
  /** Default: "tfaas". */
  server?: string;
  /** With one, the bound is on the ratio to it. */
  peer?: string;
  bound: number;
  unit?: string;
}

export interface Verdict extends Target {
  better: "higher" | "lower";
  /** Of the rounds. None if the scenario or the metric was skipped. */
  figure?: { median: number; min: number; max: number; ours: number; theirs: number | undefined };
  holds: boolean;
}

const peer = "workerd";
const echo = { scenario: "throughput", metric: "requestsPerCpuSecond", peer } as const;
const body = (kind: string, metric: string): Target => ({
  work: `1 MiB of ${kind}: MiB per CPU-second`,
  ...{ scenario: "bodies", metric, peer, bound: 1 },
});
const workload = (metric: string): Target => ({
  work: `${metric}: requests per CPU-second`,
  ...{ scenario: "workloads", metric, peer: "Node https", bound: 0.95 },
});

// prettier-ignore
export const targets: Target[] = [
  { work: "JSON echo over HTTPS: requests per CPU-second", ...echo, bound: 2 },
  { work: "the same through Hono", scenario: "hono", metric: "requests", peer, bound: 1.25 },
  { work: "the same over tfaas/1", ...echo, server: "tfaas SDK", bound: 4 },
  { work: "the same over 1,000 functions", scenario: "spread", metric: "requests", peer, bound: 1.5 },
  { work: "one call at a time: p50, µs", scenario: "latency", metric: "p50Us", peer, bound: 1 },
  { work: "one call at a time: p99, µs", scenario: "latency", metric: "p99Us", peer, bound: 1 },
  { work: "new connection and a call, per CPU-second", scenario: "connections", metric: "connections", peer, bound: 1 },
  body("JSON", "json"),
  body("bytes, read whole", "whole"),
  body("bytes, streamed", "streamed"),
  { work: "cold start of a small function, ms", scenario: "loading", metric: "coldStartMs", peer, bound: 0.5 },
  { work: "cold start with real packages, ms", scenario: "packages", metric: "coldStartMs", peer, bound: 0.5 },
  { work: "memory per function at 1,000, MB", scenario: "loading", metric: "memoryMb", peer, bound: 0.75 },
  ...["jpeg", "fibonacci", "base64", "3dcube"].map(workload),
  { work: "attested connect(), ms", scenario: "connect", metric: "ms", peer: "plain TLS", bound: 2 },
  { work: "echo under Gramine", scenario: "gramine", metric: "requests", server: "gramine", peer: "emulated", bound: 0.85 },
  { work: "idle with 1,000 functions, of a core", scenario: "idle", metric: "corePercent", bound: 0.5, unit: "%" },
  { work: "enclave system calls per echo", scenario: "boundary", metric: "syscalls", server: "HTTPS echo", bound: 0.1 },
];

/** For each target whose scenario is among the results. */
export function judge(results: ScenarioResult[]): Verdict[] {
  return targets.flatMap((target): Verdict[] => {
    const metric = results
      .find(({ name }) => name === target.scenario)
      ?.metrics.find(({ key }) => key === target.metric);
    if (!metric) return [];
    const { better, rows } = metric;
    const [ours, theirs] = [target.server ?? "tfaas", target.peer].map((name) =>
      rows.find((row) => row.server === name),
    );
    if (!ours?.samples.every(Number.isFinite)) return [{ ...target, better, holds: false }];
    const rounds = ours.samples.map((sample, round) => sample / (theirs?.samples[round] ?? 1));
    const range = { median: median(rounds), min: Math.min(...rounds), max: Math.max(...rounds) };
    const holds = better === "higher" ? range.median >= target.bound : range.median <= target.bound;
    return [{ ...target, better, figure: { ...range, ours: ours.median, theirs: theirs?.median }, holds }];
  });
}

const unitOf = ({ peer, unit = "" }: Target) => (peer === undefined ? unit : "x");

export function describeTarget(verdict: Verdict): string {
  return `at ${verdict.better === "higher" ? "least" : "most"} ${verdict.bound}${unitOf(verdict)}`;
}

export function describeFigure(verdict: Verdict): string {
  if (!verdict.figure) return "not measured";
  const [middle, min, max] = [verdict.figure.median, verdict.figure.min, verdict.figure.max].map((n) => n.toFixed(2));
  return `${middle}${unitOf(verdict)} (${min} to ${max})`;
}
