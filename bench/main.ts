import { availableParallelism, cpus } from "node:os";
import { packageVersion } from "../shared/package-root.js";
import { buildNativeBench } from "./load/native.js";
import { runParts, type ScenarioResult } from "./measure/rounds.js";
import type { Options, ScenarioName } from "./options.js";
import { keepResult, writeDocs } from "./report/docs.js";
import { judge } from "./report/targets.js";
import { formatResult, formatVerdicts } from "./report/text.js";
import { boundary } from "./scenarios/boundary.js";
import { connect } from "./scenarios/connect.js";
import { density } from "./scenarios/density.js";
import { dev } from "./scenarios/dev.js";
import { engines } from "./scenarios/engines.js";
import { gramine } from "./scenarios/gramine.js";
import { hops } from "./scenarios/hops.js";
import { idle } from "./scenarios/idle.js";
import { latency } from "./scenarios/latency.js";
import { apis, loading, packages } from "./scenarios/loading.js";
import { metering } from "./scenarios/metering.js";
import { neighbours } from "./scenarios/neighbours.js";
import { cube, footprint } from "./scenarios/paper.js";
import { recording } from "./scenarios/recording.js";
import type { Scenario } from "./scenarios/scenario.js";
import { bodies, connections, hono, spread, workloads } from "./scenarios/serving.js";
import { soak } from "./scenarios/soak.js";
import { state } from "./scenarios/state.js";
import { throughput } from "./scenarios/throughput.js";
import { workerdPackage } from "./servers/workerd.js";

const scenariosFor = (options: Options): Record<ScenarioName, Scenario | Scenario[]> => ({
  throughput,
  hono,
  spread,
  latency,
  connections,
  bodies,
  loading,
  packages,
  workloads,
  connect,
  idle,
  boundary,
  cube,
  footprint,
  apis,
  metering,
  hops,
  density,
  neighbours,
  soak,
  recording,
  state: state(options.keys),
  gramine,
  engines,
  dev,
});

export async function runBenchmark(options: Options): Promise<void> {
  await buildNativeBench();
  const machine = { cpu: cpus()[0]?.model, cores: availableParallelism() };
  const versions = { tfaas: packageVersion, workerd: workerdPackage().version, node: process.versions.node };
  const results: ScenarioResult[] = [];
  const scenarios = scenariosFor(options);
  for (const name of options.scenarios) results.push(keepResult(await runParts(name, scenarios[name], options)));

  if (options.docs) await writeDocs({ machine, versions });
  const targets = judge(results);
  if (options.json) return console.log(JSON.stringify({ machine, versions, options, results, targets }, null, 2));
  console.log(`\ntfaas ${versions.tfaas} (emulated), workerd ${versions.workerd}, Node ${versions.node}`);
  console.log(`${machine.cores} cores of ${machine.cpu}, shared with the load generator`);
  console.log(
    `Median (least to most) of ${options.rounds} interleaved rounds, unless it says one. A ratio is tfaas over its peer.`,
  );
  for (const result of results) console.log(`\n${formatResult(result)}`);
  if (targets.length > 0) console.log(`\n${formatVerdicts(targets)}`);
}
