// The workloads of "Trust More, Serverless" (Brenner and Kapitza, 2019), as examples/ has them.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { inRepo } from "../../scripts/lib/paths.js";

export const workloadNames = ["jpeg", "fibonacci", "base64", "3dcube"];

export function exampleOf(name: string) {
  const input: unknown = JSON.parse(readFileSync(inRepo("examples/inputs", `${name}.json`), "utf8"));
  return { file: inRepo("examples", `${name}.ts`), input };
}

/** The right output is what the code gives in this process. The paper's load generator had 12 threads. */
export function workloadOf(name: string) {
  const { file, input } = exampleOf(name);
  const run = (createRequire(__filename)(file) as { default: (input: unknown) => unknown }).default;
  return { source: { file }, load: { input, output: run(input), concurrency: 12 } };
}
