import { progress } from "../../scripts/lib/processes.js";
import type { Options } from "../options.js";
import type { Contender, Metric, Sample, Scenario } from "../scenarios/scenario.js";
import { median } from "./statistics.js";

export interface Row {
  server: string;
  median: number;
  min: number;
  max: number;
  samples: number[];
  /** For tfaas, by peer: the median of each round's ratio, in which the machine's drift cancels out. */
  ratios: Record<string, number>;
}

export interface ScenarioResult {
  name: string;
  description: string;
  metrics: (Metric & { key: string; rows: Row[] })[];
}

type Run = Contender & { samples: Sample[] };

/** A scenario may be in parts with the same contenders, each of which runs all of its rounds before the next starts. */
export async function runParts(name: string, parts: Scenario | Scenario[], options: Options): Promise<ScenarioResult> {
  const results: ScenarioResult[] = [];
  for (const part of [parts].flat()) results.push(await runRounds(name, part, options));
  return { name, description: results[0]?.description ?? "", metrics: results.flatMap(({ metrics }) => metrics) };
}

/** Measures a scenario's contenders in turn, round after round. */
export async function runRounds(name: string, scenario: Scenario, options: Options): Promise<ScenarioResult> {
  progress(`${name}: setting up`);
  const runs: Run[] = (await scenario.setUp(options)).map((contender) => ({ ...contender, samples: [] }));
  const rounds = scenario.isLong ? 1 : options.rounds;
  for (let round = 0; round < rounds; round++) {
    progress(`${name}: round ${round + 1} of ${rounds}`);
    // Nobody always goes first.
    const first = round % runs.length;
    for (const run of [...runs.slice(first), ...runs.slice(0, first)]) run.samples.push(await run.measure());
  }
  for (const run of runs) await run.tearDown?.();
  const metrics = Object.entries(scenario.metrics).map(([key, metric]) => ({ key, ...metric, rows: rows(runs, key) }));
  return { name, description: scenario.description, metrics };
}

function rows(runs: Run[], key: string): Row[] {
  const valuesOf = (run: Run) => run.samples.map((sample) => sample[key] ?? NaN);
  return runs.map((run) => {
    const samples = valuesOf(run);
    const ratioTo = (peer: Run) => median(valuesOf(peer).map((theirs, round) => (samples[round] ?? NaN) / theirs));
    const peers = run.isPeer ? [] : runs.filter((other) => other.isPeer && !valuesOf(other).includes(0));
    return {
      server: run.name,
      median: median(samples),
      min: Math.min(...samples),
      max: Math.max(...samples),
      samples,
      ratios: Object.fromEntries(peers.map((peer) => [peer.name, ratioTo(peer)])),
    };
  });
}
