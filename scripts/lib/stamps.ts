import { existsSync, readFileSync, statSync } from "node:fs";
import { sha256, writeIfChanged } from "./files.js";
import { inRepo } from "./paths.js";

interface Step {
  name: string;
  inputs: string[];
  outputs: () => string[];
}

/** Runs a build step, unless its inputs and outputs are as its last run left them. */
export async function unlessCurrent(step: Step, build: () => void | Promise<void>): Promise<void> {
  const stampFile = inRepo("build/stamps", step.name);
  // Taken first, so that an edit during the build leaves the step stale.
  const inputs = fingerprint(step.inputs);
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === inputs + fingerprint(step.outputs())) return;
  await build();
  writeIfChanged(stampFile, inputs + fingerprint(step.outputs()));
}

function fingerprint(files: string[]): string {
  const states = files.map((file) => {
    const stats = statSync(file, { throwIfNoEntry: false });
    return [file, stats?.size, stats?.mtimeMs];
  });
  return sha256(JSON.stringify(states));
}
