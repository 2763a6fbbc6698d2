import { readConfig } from "./entry/config.js";
import { cronWarnings } from "./entry/crons.js";
import { readExports } from "./entry/exports.js";
import { checkHandler } from "./entry/handler.js";
import { chooseName } from "./entry/name.js";
import type { Bundle, BundleOptions } from "./index.js";
import { link } from "./link/link.js";
import { encodeManifest, hashOf } from "./manifest.js";
import { buildFailed, describeProblem, ProblemError } from "./problem.js";
import { Sources } from "./source/sources.js";

/** `bundle`, which also fills `inputs` as `Sources` does, even if it fails. */
export async function build(file: string, options: BundleOptions, inputs: Set<string>): Promise<Bundle> {
  try {
    const sources = new Sources(file, inputs);
    const exported = readExports(sources);
    const config = readConfig(exported.named.get("config"));
    const name = chooseName(options.name, config.name, file, sources.project);
    const { entryFooter = "", isFetchHandler = false } = checkHandler(exported, config.crons.length > 0);
    const nodeEnv = config.vars.get("NODE_ENV") ?? "production";
    const linked = await link(sources, { entryFooter, nodeEnv });

    const code = new TextEncoder().encode(linked.code);
    const sourceMap = new TextEncoder().encode(linked.sourceMap);
    const settings = { ...config, name, public: options.public ?? config.public };
    const manifest = encodeManifest(settings, code, sourceMap, linked.packages);
    const warnings = [...cronWarnings(config.crons), ...linked.warnings].map(describeProblem);
    const needsV8For = [...(isFetchHandler ? ["a fetch handler"] : []), ...linked.nodeModules];
    return { name, hash: hashOf(manifest), manifest, code, sourceMap, warnings, needsV8For };
  } catch (error) {
    throw error instanceof ProblemError ? buildFailed([error.problem]) : error;
  }
}
