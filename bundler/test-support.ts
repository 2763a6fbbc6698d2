// Projects in temporary folders, and a bare context that loads a bundle as the enclave does.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { compileFunction, createContext } from "node:vm";
import { fromBinary } from "@bufbuild/protobuf";
import { ManifestSchema } from "../generated/tfaas/manifest_pb.js";
import { TfaasError } from "../sdk/errors.js";
import { bundle, type Bundle, type BundleOptions } from "./index.js";

export type Files = Record<string, string | Uint8Array | { linkTo: string }>;

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "tfaas-bundler-")));
afterAll(() => rmSync(scratch, { recursive: true }));

/** Writes the files into a new folder, and gives the path of the first. */
export function write(files: Files, folder = "project"): string {
  const root = join(mkdtempSync(join(scratch, "case-")), folder);
  for (const [name, content] of Object.entries(files)) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content === "object" && "linkTo" in content) symlinkSync(join(root, content.linkTo), path);
    else writeFileSync(path, content);
  }
  return join(root, Object.keys(files)[0] ?? "");
}

export function build(files: Files, options?: BundleOptions): Promise<Bundle> {
  return bundle(write(files), options);
}

/** A package's files under `at`. `json` adds to its package.json. */
export function installed(name: string, files: Files, json: object = {}, at = "node_modules"): Files {
  const all = { "package.json": JSON.stringify({ name, version: "1.0.0", ...json }), ...files };
  return Object.fromEntries(Object.entries(all).map(([path, content]) => [`${at}/${name}/${path}`, content]));
}

/** The message of the build's `BUILD_FAILED`. */
export async function failure(files: Files): Promise<string> {
  const error = await build(files).catch((thrown: unknown) => thrown);
  if (error instanceof TfaasError && error.code === "BUILD_FAILED") return error.message;
  throw new Error("expected BUILD_FAILED", { cause: error });
}

export function manifestOf({ manifest }: Bundle) {
  return fromBinary(ManifestSchema, manifest);
}

export async function call({ code }: Bundle, input?: unknown, env: Record<string, string> = {}): Promise<unknown> {
  const module: { exports: unknown } = { exports: {} };
  const body = compileFunction(new TextDecoder().decode(code), ["module", "exports", "require"], {
    filename: "tfaas:bundle",
    parsingContext: createContext({ process: { env } }),
  });
  body(module, module.exports, createRequire(__filename));
  const exports = (await module.exports) as Record<string, unknown>;
  const handler = [exports, exports.default, exports.handler, exports.main].find((each) => typeof each === "function");
  return JSON.parse(JSON.stringify(await handler?.(input)));
}

export async function run(files: Files, input?: unknown): Promise<unknown> {
  return call(await build(files), input);
}
