import { Option, type Command } from "commander";
import type { bundle } from "../bundler/index.js";
import { checkNameOption } from "../bundler/entry/name.js";
import { TfaasError } from "../sdk/errors.js";
import { warn, withProgress } from "./output.js";
import { checkUsage, UsageError } from "./usage.js";

export type Built = Awaited<ReturnType<typeof bundle>>;

export interface BundleOptions {
  name?: string;
  public?: boolean;
}

export function nameOption(): Option {
  const option = new Option("--name <name>", "the function's name (default: from its config, or its file's name)");
  return option.argParser((name) => checkUsage(() => checkNameOption(name)));
}

/** The arguments that decide a function's hash, which `build`, `deploy` and `lock` must share. */
export function addBundleArguments(command: Command, files = "<file...>"): Command {
  return command
    .argument(files, "a handler, in TypeScript or JavaScript")
    .addOption(nameOption())
    .option("--public", "let anyone call it");
}

export async function bundleAll(files: string[], options: BundleOptions): Promise<Built[]> {
  if (options.name !== undefined && files.length > 1) {
    throw new UsageError("--name names one function. Give one file, or set each name in its file's config.");
  }
  const fileOf = new Map<string, string>();
  const bundles: Built[] = [];
  for (const file of files) {
    const built = await withProgress(`Building ${file}`, async () => {
      // Here, so that no other command pays for loading webpack.
      const bundler = await import("../bundler/index.js");
      return bundler.bundle(file, { name: options.name, public: options.public });
    });
    for (const warning of built.warnings) warn(warning);
    const rival = fileOf.get(built.name);
    if (rival !== undefined) {
      const message = `${rival} and ${file} are both named "${built.name}". Set another name in the config of one.`;
      throw new TfaasError("BAD_INPUT", message);
    }
    fileOf.set(built.name, file);
    bundles.push(built);
  }
  return bundles;
}
