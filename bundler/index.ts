import { readConfig } from "./entry/config.js";
import { readExports } from "./entry/exports.js";
import { checkHandler } from "./entry/handler.js";
import { chooseName } from "./entry/name.js";
import { link } from "./link/link.js";
import { encodeManifest, hashOf } from "./manifest.js";
import { buildFailed, describeProblem, ProblemError } from "./problem.js";
import { Sources } from "./source/sources.js";

/**
 * Settings that take the place of those in the function's `config`. Both are part of the hash.
 *
 * @example
 * await bundle("handler.ts", { name: "score", public: true });
 */
export interface BundleOptions {
  name?: string | undefined;
  public?: boolean | undefined;
}

/**
 * A function, ready to sign and deploy.
 *
 * @example
 * const { name, hash, warnings }: Bundle = await bundle("score.ts");
 */
export interface Bundle {
  name: string;
  /** `sha256:` and the digest of `manifest`, in hex. */
  hash: string;
  /** The canonical `Manifest` message, which holds the config and the digests of the next two. */
  manifest: Uint8Array;
  /** UTF-8: the body of a function of `(module, exports, require)`. */
  code: Uint8Array;
  /** JSON, with paths relative to the project and no source text. */
  sourceMap: Uint8Array;
  warnings: string[];
}

/**
 * Bundles a function with all that it imports, and runs none of it. The same project gives the same
 * bytes on any machine. Rejects with a `TfaasError`: `BAD_INPUT` for a bad option, else `BUILD_FAILED`.
 *
 * @example
 * const { hash } = await bundle("src/score.ts");
 */
export async function bundle(file: string, options: BundleOptions = {}): Promise<Bundle> {
  try {
    const sources = new Sources(file);
    const exported = readExports(sources);
    const config = readConfig(exported.named.get("config"));
    const name = chooseName(options.name, config.name, file, sources.project);
    const entryFooter = checkHandler(exported);
    const nodeEnv = config.vars.get("NODE_ENV") ?? "production";
    const linked = await link(sources, { entryFooter, nodeEnv });

    const code = new TextEncoder().encode(linked.code);
    const sourceMap = new TextEncoder().encode(linked.sourceMap);
    const settings = { ...config, name, public: options.public ?? config.public };
    const manifest = encodeManifest(settings, code, sourceMap, linked.packages);
    const warnings = linked.warnings.map(describeProblem);
    return { name, hash: hashOf(manifest), manifest, code, sourceMap, warnings };
  } catch (error) {
    throw error instanceof ProblemError ? buildFailed([error.problem]) : error;
  }
}
