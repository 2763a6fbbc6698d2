import { createRequire } from "node:module";
import { parseOptions } from "../../bench/options.js";
import { inRepo } from "../lib/paths.js";
import { main as buildEverything } from "./build-native.js";

/** Builds tfaas, installs its peers, and runs the benchmark. */
export async function main(args: string[]): Promise<void> {
  const options = parseOptions(args);
  if (!options) return;
  await buildEverything();
  const { installDependencies } = await import("../lib/npm-dependencies.mjs");
  installDependencies(inRepo("bench"));
  // Loaded only now: it imports the SDK, which imports generated code.
  const { runBenchmark } = createRequire(__filename)("../../bench/main.js") as typeof import("../../bench/main.js");
  await runBenchmark(options);
}
