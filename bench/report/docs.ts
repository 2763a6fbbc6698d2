// Fills each block from `<!-- bench NAME -->` to `<!-- end -->` in the docs. NAME is a scenario, or one of `blocks`.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";
import { inRepo } from "../../scripts/lib/paths.js";
import type { Row, ScenarioResult } from "../measure/rounds.js";
import { scenarioNames } from "../options.js";
import { drawChart } from "./chart.js";
import { describeFigure, describeTarget, judge, targets, type Verdict } from "./targets.js";
import { figure } from "./text.js";

interface Setting {
  machine: { cpu: string | undefined; cores: number };
  versions: { workerd: string; node: string };
}

const pathOf = (scenario: string) => inRepo("build/bench", `${scenario}.json`);

/** So that a later run of other scenarios can still write all of the docs. */
export function keepResult(result: ScenarioResult): ScenarioResult {
  mkdirSync(inRepo("build/bench"), { recursive: true });
  writeFileSync(pathOf(result.name), JSON.stringify(result));
  return result;
}

export async function writeDocs({ machine, versions }: Setting): Promise<void> {
  const kept = scenarioNames.filter((name) => existsSync(pathOf(name)));
  const missing = new Set(targets.map(({ scenario }) => scenario).filter((name) => !kept.includes(name)));
  if (missing.size > 0) throw new Error(`--docs needs a result for each target. Also run: ${[...missing].join(" ")}`);
  const results = kept.map((name) => JSON.parse(readFileSync(pathOf(name), "utf8")) as ScenarioResult);
  const verdicts = judge(results);
  const blocks: Record<string, string | undefined> = {
    ...Object.fromEntries(results.map((result) => [result.name, scenarioTable(result)])),
    machine: `${machine.cores} cores of ${machine.cpu}, with workerd ${versions.workerd} and Node ${versions.node}.`,
    targets: targetTable(verdicts),
    headline: headline(verdicts),
  };
  writeFileSync(inRepo("docs/performance.svg"), drawChart(verdicts));
  for (const filepath of [inRepo("docs/performance.md"), inRepo("README.md")]) {
    const page = readFileSync(filepath, "utf8").replace(
      /(<!-- bench (\S+) -->)[^]*?(<!-- end -->)/g,
      (old, start: string, name: string, end: string) => (blocks[name] ? `${start}\n\n${blocks[name]}\n\n${end}` : old),
    );
    writeFileSync(filepath, await format(page, { ...(await resolveConfig(filepath)), filepath }));
  }
}

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => "-"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

const cell = (value: number | undefined) => (value !== undefined && Number.isFinite(value) ? figure.format(value) : "");

/** Nothing for a scenario that was skipped. */
function scenarioTable({ metrics }: ScenarioResult): string | undefined {
  const servers = metrics[0]?.rows.map(({ server }) => server) ?? [];
  const hasRatio = servers.length === 2 && metrics.some(({ rows }) => ratioIn(rows) !== "");
  const rows = metrics.map(({ label, rows }) => [
    label,
    ...rows.map(({ median }) => cell(median)),
    ...(hasRatio ? [ratioIn(rows)] : []),
  ]);
  return servers.length > 0 ? table(["", ...servers, ...(hasRatio ? ["ratio"] : [])], rows) : undefined;
}

function ratioIn(rows: Row[]): string {
  const [ratio = NaN] = rows.flatMap(({ ratios }) => Object.values(ratios));
  // A third digit would only be noise.
  return Number.isFinite(ratio) ? `${Number(ratio.toPrecision(2))}x` : "";
}

function targetTable(verdicts: Verdict[]): string {
  const rows = verdicts.map((verdict) => [
    verdict.work,
    verdict.peer === undefined ? "" : cell(verdict.figure?.ours),
    `${verdict.peer ?? ""} ${cell(verdict.figure?.theirs)}`,
    describeFigure(verdict),
    `${describeTarget(verdict)}${verdict.figure && !verdict.holds ? ": **short**" : ""}`,
  ]);
  return table(["work", "tfaas", "peer", "median (range)", "target"], rows);
}

function headline(verdicts: Verdict[]): string {
  const ratio = (scenario: string, metric: string) =>
    verdicts
      .find((verdict) => verdict.scenario === scenario && verdict.metric === metric)
      ?.figure?.median.toPrecision(2);
  return [
    `For each second of CPU, tfaas serves ${ratio("throughput", "requestsPerCpuSecond")} times as many JSON echoes over`,
    `HTTPS as workerd, and ${ratio("hono", "requests")} times as many through Hono.\nA small function takes`,
    `${ratio("loading", "memoryMb")} times workerd's memory, and ${ratio("loading", "coldStartMs")} times its time to start.`,
  ].join(" ");
}
