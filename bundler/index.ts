import { build } from "./build.js";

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
  /** What it is sure to use that the lean engine lacks, such as "node:zlib". Its hash does not cover this. */
  needsV8For: string[];
}

/**
 * Bundles a function with all that it imports, and runs none of it. The same project gives the same
 * bytes on any machine. Rejects with a `TfaasError`: `BAD_INPUT` for a bad option, else `BUILD_FAILED`.
 *
 * @example
 * const { hash } = await bundle("src/score.ts");
 */
export function bundle(file: string, options: BundleOptions = {}): Promise<Bundle> {
  return build(file, options, new Set());
}
