import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Command } from "commander";
import { reasonOf, TfaasError } from "../../sdk/errors.js";
import { addBundleArguments, bundleAll, type Built, type BundleOptions } from "../bundles.js";
import { printResult, table } from "../output.js";
import { examples } from "../usage.js";

export function addBuild(program: Command): void {
  addBundleArguments(program.command("build"))
    .description("build functions and print their hashes; needs no host")
    .option("--out <folder>", "write each function's code, source map and manifest there")
    .addHelpText("after", examples("tfaas build score.ts --out build"))
    .action(build);
}

async function build(files: string[], options: BundleOptions & { out?: string }, command: Command): Promise<void> {
  const bundles = await bundleAll(files, options);
  if (options.out !== undefined) await writeBundles(options.out, bundles);
  const functions = bundles.map(({ name, hash }) => ({ name, hash }));
  printResult(command, { functions }, table(functions.map(({ name, hash }) => [name, hash])));
}

async function writeBundles(folder: string, bundles: Built[]): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    for (const { name, code, sourceMap, manifest } of bundles) {
      // Not `<name>.js`, which with `--out .` would be the handler's own source.
      await writeFile(join(folder, `${name}.bundle.js`), code);
      await writeFile(join(folder, `${name}.bundle.js.map`), sourceMap);
      await writeFile(join(folder, `${name}.manifest`), manifest);
    }
  } catch (cause) {
    throw new TfaasError("BAD_INPUT", `Cannot write to ${folder}: ${reasonOf(cause)}. Give --out another folder.`, {
      cause,
    });
  }
}
