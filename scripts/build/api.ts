import { isBuiltin } from "node:module";
import { dirname, relative, resolve } from "node:path";
import { readFileSync } from "node:fs";
import { transform } from "@swc/core";
import { build, type Plugin } from "esbuild";
import { leanModules, toLeanCore, waitsOnLean } from "./lean-api.js";
import { listFiles, writeIfChanged } from "../lib/files.js";
import { inRepo } from "../lib/paths.js";

const apiFolder = inRepo("enclave/api");

/**
 * Builds the archive of modules that the enclave embeds: one for each file of enclave/api/, named like
 * "web/url", and one for each npm package that those import, named like "npm/events".
 * The lean enclave gets an archive of its own.
 * Returns the folders of the packages whose code is in it.
 */
export async function buildApi(): Promise<string[]> {
  const sources = listFiles(apiFolder).filter((file) => /(?<!\.test|\.d)\.ts$/.test(file));
  const packages = new Set<string>();
  const ownEntries = sources.map((file) => ({ in: file, out: moduleName(file) }));
  const own = await buildModules(ownEntries, ownModules(packages));
  const coreEntries = ownEntries.filter(({ out }) => /^(lean\/)?core\//.test(out));
  const leanCore = await buildModules(coreEntries, ownModules(packages, { isLeanCore: true }));
  const entries = [...packages].map((name) => ({ in: name, out: `npm/${name}` }));
  const embedded = await buildModules(entries, packageModules);
  const modules = new Map([...own.modules, ...embedded.modules]);
  writeArchive(
    "modules.bin",
    [...modules].filter(([name]) => !name.startsWith("lean/")),
  );
  writeArchive("lean/modules.bin", leanModules(new Map([...modules, ...leanCore.modules])));
  const folders = embedded.inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
  return [...new Set(folders)].map((folder) => inRepo(folder));
}

function writeArchive(file: string, modules: [name: string, source: string][]): void {
  const entries = modules.map(([name, source]) => `${name}\0${source}\0`);
  writeIfChanged(inRepo("build/api", file), entries.sort().join(""));
}

async function buildModules(entryPoints: { in: string; out: string }[], plugin: Plugin) {
  const outdir = inRepo("build/api");
  const { outputFiles, metafile } = await build({
    absWorkingDir: inRepo(),
    entryPoints,
    outdir,
    plugins: [plugin],
    bundle: true,
    write: false,
    metafile: true,
    platform: "browser",
    format: "cjs",
    define: { "process.env.NODE_ENV": '"production"' },
    // Names stay, as classes and stack traces show them.
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: "none",
    logOverride: { "commonjs-variable-in-esm": "silent" },
  });
  const modules = outputFiles.map(({ path, text }) => [relative(outdir, path).replace(/\.js$/, ""), text] as const);
  return { modules, inputs: Object.keys(metafile.inputs) };
}

function moduleName(file: string): string {
  return relative(apiFolder, file).replace(/\.[jt]s$/, "");
}

function ownModules(packages: Set<string>, { isLeanCore = false } = {}): Plugin {
  return {
    name: "own modules",
    setup(bundler) {
      bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({ contents: await toLazyCommonJs(path, isLeanCore) }));
      bundler.onResolve({ filter: /./ }, ({ path, importer, kind }) => {
        if (kind === "entry-point") return undefined;
        if (path.startsWith(".")) return { path: moduleName(resolve(dirname(importer), path)), external: true };
        packages.add(path);
        return { path: `npm/${path}`, external: true };
      });
    },
  };
}

/** A package's imports of Node's modules get ours. Its other imports are bundled into it. */
const packageModules: Plugin = {
  name: "package modules",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ path, kind, namespace }) => {
      // The package "url" uses "qs", and its twenty dependencies, where Node's own uses "querystring".
      const name = path === "qs" ? "querystring" : path.replace(/^node:|\/$/g, "");
      return kind !== "entry-point" && namespace === "file" && isBuiltin(name)
        ? { path: name, namespace: "builtin" }
        : namespace === "builtin"
          ? { path, external: true }
          : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = require("node/builtins").requireBuiltin(${JSON.stringify(path)});`,
    }));
  },
};

/** An import of anything outside core/ is put off until its value is first used. */
async function toLazyCommonJs(file: string, isLeanCore: boolean): Promise<string> {
  const source = readFileSync(file, "utf8");
  const waits = (name: string) => !name.startsWith("core/") || (isLeanCore && waitsOnLean(name));
  const lazy = [...source.matchAll(/\bfrom "([^"]+)";/g)]
    .map((match) => match[1] ?? "")
    .filter((path) => !path.startsWith(".") || waits(moduleName(resolve(dirname(file), path))));
  const { code } = await transform(source, {
    filename: file,
    swcrc: false,
    jsc: { parser: { syntax: "typescript" }, target: "esnext" },
    module: { type: "commonjs", lazy },
  });
  // swc lists exports by for...in, which would also meet what a function has added to Object.prototype.
  const body = isLeanCore
    ? toLeanCore(code)
    : code.replace("for(var name in all)", "for(var name of Object.keys(all))");
  // At the top level, esbuild would rename a class that mentions itself: Blob would become _Blob.
  return `"use strict";(() => {${body}\n})();`;
}
