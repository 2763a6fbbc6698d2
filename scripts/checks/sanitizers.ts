import { existsSync, mkdirSync, rmSync } from "node:fs";
import { forEachInParallel } from "../lib/parallel.js";
import { inRepo } from "../lib/paths.js";
import { capture, progress } from "../lib/processes.js";
import { buildSanitized, fuzzProgram, racesProgram, sanitizerEnv } from "../native/sanitized.js";
import { runGoogleTest, type Totals } from "./suites.js";

// Each takes a few seconds.
const shortRuns: Record<string, number> = { "fetch-reply": 20_000, manifest: 20_000, ring: 1000 };
const defaultShortRuns = 2000;

export async function listFuzzTargets(): Promise<string[]> {
  return (await capture(fuzzProgram, [], { env: sanitizerEnv })).trim().split("\n");
}

/** Adds the target's seeds to a corpus, and gives the arguments that fuzz it from there and from its past findings. */
export async function prepareFuzzing(target: string, corpus: string): Promise<string[]> {
  await capture(fuzzProgram, [target, "--seeds", corpus], { env: sanitizerEnv });
  const findings = inRepo("build/fuzz/findings");
  mkdirSync(findings, { recursive: true });
  const folders = [corpus, inRepo("fuzz/regressions", target)].filter((folder) => existsSync(folder));
  return [
    target,
    ...folders,
    `-artifact_prefix=${findings}/${target}-`,
    "-max_len=2048",
    "-len_control=20",
    "-timeout=60",
  ];
}

/** Runs the race tests, and fuzzes each target briefly from a fixed seed. A target counts as one test. */
export async function runSanitizedSuites(): Promise<Totals[]> {
  await buildSanitized();
  const races = await runGoogleTest(racesProgram, ["--gtest_random_seed=1"], sanitizerEnv);
  const fuzzing = { passed: 0, failed: 0, skipped: 0 };
  await forEachInParallel(await listFuzzTargets(), async (target) => {
    const runs = shortRuns[target] ?? defaultShortRuns;
    progress(`fuzzing ${target} with ${runs} inputs`);
    const corpus = inRepo("build/fuzz/short", target);
    rmSync(corpus, { recursive: true, force: true });
    try {
      // Which values are compared depends on addresses, and reloading on time.
      const flags = ["-seed=1", `-runs=${runs}`, "-use_cmp=0", "-reload=0", "-verbosity=0"];
      await capture(fuzzProgram, [...(await prepareFuzzing(target, corpus)), ...flags], { env: sanitizerEnv });
      fuzzing.passed++;
    } catch (error) {
      console.error(`${target}: ${(error as Error).message}`);
      fuzzing.failed++;
    }
  });
  return [races, fuzzing];
}
