import { parseArgs } from "node:util";

export const scenarioNames = [
  "throughput",
  "hono",
  "spread",
  "latency",
  "connections",
  "bodies",
  "loading",
  "packages",
  "workloads",
  "connect",
  "idle",
  "boundary",
  "cube",
  "footprint",
  "apis",
  "metering",
  "hops",
  "density",
  "neighbours",
  "soak",
  "recording",
  "state",
  "gramine",
  "engines",
  "dev",
] as const;
export type ScenarioName = (typeof scenarioNames)[number];

export interface Options {
  scenarios: ScenarioName[];
  rounds: number;
  durationMs: number;
  functions: number;
  deployed: number;
  calls: number;
  keys: number;
  json: boolean;
  docs: boolean;
}

const full = { rounds: 5, "duration-ms": 1000, functions: 1000, deployed: 10_000, calls: 1_000_000, keys: 1_000_000 };
const quick = { rounds: 2, "duration-ms": 300, functions: 60, deployed: 1_000, calls: 50_000, keys: 10_000 };

const usage = `Usage: npm run bench -- [scenario...] [options]

Scenarios: ${scenarioNames.join(", ")} (default: all)

  --rounds N       measurements of each server (default ${full.rounds})
  --duration-ms N  length of each run under load (default ${full["duration-ms"]})
  --functions N    functions to load (default ${full.functions})
  --deployed N     functions for density (default ${full.deployed})
  --calls N        calls for soak (default ${full.calls})
  --keys N         keys for state, which also runs with a tenth of them (default ${full.keys})
  --quick          small values of all these: shows that it works, but its figures are rough
  --docs           also writes the figures and the chart into the docs, with the last result of each other scenario
  --json           every sample as JSON; use "npm run --silent" to keep npm's banner out`;

/** Reads the command line. Gives nothing when it only had to print help. */
export function parseOptions(args: string[]): Options | undefined {
  const { values, positionals } = parse(args);
  if (values.help) return void console.log(usage);
  const count = (name: keyof typeof full) => {
    const value = Number(values[name] ?? (values.quick ? quick : full)[name]);
    if (!Number.isInteger(value) || value < 1) throw new Error(`--${name} takes a positive whole number.`);
    return value;
  };
  return {
    scenarios: positionals.length > 0 ? positionals.map(toScenarioName) : [...scenarioNames],
    rounds: count("rounds"),
    durationMs: count("duration-ms"),
    functions: count("functions"),
    deployed: count("deployed"),
    calls: count("calls"),
    keys: count("keys"),
    json: values.json ?? false,
    docs: values.docs ?? false,
  };
}

function parse(args: string[]) {
  const text = { type: "string" } as const;
  const flag = { type: "boolean" } as const;
  const counts = { rounds: text, "duration-ms": text, functions: text, deployed: text, calls: text, keys: text };
  const options = { ...counts, quick: flag, json: flag, docs: flag, help: flag };
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (cause) {
    throw new Error(`${(cause as Error).message}\n\n${usage}`, { cause });
  }
}

function toScenarioName(text: string): ScenarioName {
  const name = scenarioNames.find((name) => name === text);
  if (!name) throw new Error(`there is no scenario named ${text}. Choose from ${scenarioNames.join(", ")}.`);
  return name;
}
