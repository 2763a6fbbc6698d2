import { build } from "esbuild";
import { writeIfChanged } from "./lib/files.js";
import { inRepo } from "./lib/paths.js";

/** Bundles enclave/api/ into the script that the enclave embeds. */
export async function buildApi(): Promise<void> {
  const { outputFiles } = await build({
    absWorkingDir: inRepo("enclave/api"),
    entryPoints: ["bootstrap.ts"],
    outdir: inRepo("build/api"),
    bundle: true,
    write: false,
    platform: "neutral",
    format: "iife",
    // Each isolate holds the text, but names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
  });
  for (const { path, contents } of outputFiles) writeIfChanged(path, contents);
}
