// Joins the handler's file and all that it imports into one script.
import webpack, { type Compilation, type Configuration } from "webpack";
import { buildFailed, type Problem } from "../problem.js";
import { findDifferingCopies } from "../source/package-copies.js";
import type { Package, SourceFile } from "../source/project.js";
import { Sources } from "../source/sources.js";
import { diagnose } from "./diagnostics.js";
import { minify } from "./minify.js";
import { Modules } from "./modules.js";
import { nodeModulesAtStart } from "./node-modules.js";
import { composeSourceMap } from "./source-map.js";
import { OUTPUT_FILE, webpackConfig } from "./webpack-config.js";

export interface LinkOptions {
  /** Code to add to the end of the handler's file. */
  entryFooter: string;
  nodeEnv: string;
}

export interface Linked {
  code: string;
  sourceMap: string;
  /** Those with code in the bundle, once for each of their files. */
  packages: Package[];
  /** Those that it imports as it starts, such as "node:zlib". */
  nodeModules: string[];
  warnings: Problem[];
}

export async function link(sources: Sources, options: LinkOptions): Promise<Linked> {
  const modules = new Modules(sources, options.entryFooter);
  const compilation = await compile(webpackConfig(modules, options.nodeEnv));

  const differing = findDifferingCopies(sources, [...modules.files.values()]);
  if (differing.size > 0) {
    return link(
      new Sources(sources.entry.path, sources.inputs, new Set([...sources.keptApart, ...differing])),
      options,
    );
  }

  const { errors, warnings } = diagnose(compilation, modules);
  if (errors.length > 0) throw buildFailed(errors);

  const output = compilation.getAsset(OUTPUT_FILE)?.source.sourceAndMap();
  if (!output) throw new Error("webpack made no bundle");
  const { code, map } = await minify(output.source.toString());
  const files = filesInBundle(compilation, modules);
  const sourceMap = composeSourceMap(map, JSON.stringify(output.map), files);
  const packages = [...files.values()].flatMap((file) => file.package ?? []);
  return { code, sourceMap, packages, nodeModules: nodeModulesAtStart(compilation), warnings };
}

function compile(config: Configuration): Promise<Compilation> {
  const compiler = webpack(config);
  compiler.hooks.shouldEmit.tap("KeepInMemory", () => false);
  return new Promise((resolve, reject) => {
    compiler.run((error, stats) => {
      compiler.close(() => {
        if (stats) resolve(stats.compilation);
        else reject(error ?? new Error("webpack gave no result"));
      });
    });
  });
}

function filesInBundle(compilation: Compilation, modules: Modules): Map<string, SourceFile> {
  const files = new Map<string, SourceFile>();
  for (const module of compilation.modules) {
    const url = module.context ?? "";
    const file = modules.files.get(url)?.file;
    if (file && compilation.chunkGraph.getNumberOfModuleChunks(module) > 0) files.set(url, file);
  }
  return files;
}
