import { parseArgs } from "node:util";
import { listFuzzTargets, prepareFuzzing } from "../checks/sanitizers.js";
import { inRepo } from "../lib/paths.js";
import { progress, run } from "../lib/processes.js";
import { buildSanitized, fuzzProgram, racesProgram, sanitizerEnv } from "../native/sanitized.js";

const usage = "Usage: npm run fuzz -- [target]... [--seconds N], or npm run fuzz -- <target> --input FILE";
const options = { seconds: { type: "string", default: "60" }, input: { type: "string" } } as const;

/** Fuzzes the named targets, or all of them, one at a time. It stops at the first finding. */
export async function main(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (!/^[1-9]\d{0,8}$/.test(values.seconds)) throw new Error(`--seconds takes a whole number above 0. ${usage}`);
  if (values.input && (positionals.length !== 1 || positionals[0] === "races")) {
    throw new Error(`--input is for one libFuzzer target. ${usage}`);
  }
  await buildSanitized();
  const targets = [...(await listFuzzTargets()), "races"];
  const unknown = positionals.find((name) => !targets.includes(name));
  if (unknown) throw new Error(`there is no target named ${unknown}. Choose from ${targets.join(", ")}.`);

  if (values.input) return run(fuzzProgram, [...positionals, values.input], { env: sanitizerEnv });
  for (const target of positionals.length > 0 ? positionals : targets) {
    progress(`fuzzing ${target} for ${values.seconds} s`);
    await (target === "races" ? repeatRaces(Number(values.seconds)) : fuzz(target, values.seconds));
  }
}

async function fuzz(target: string, seconds: string): Promise<void> {
  const args = await prepareFuzzing(target, inRepo("build/fuzz/corpus", target));
  await run(fuzzProgram, [...args, `-max_total_time=${seconds}`, "-print_funcs=0"], { env: sanitizerEnv });
}

async function repeatRaces(seconds: number): Promise<void> {
  const end = Date.now() + seconds * 1000;
  while (Date.now() < end) await run(racesProgram, ["--gtest_brief=1", "--gtest_shuffle"], { env: sanitizerEnv });
}
