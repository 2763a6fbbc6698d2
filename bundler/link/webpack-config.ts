// Every choice that webpack would otherwise take from the machine or the project is fixed here.
import { parse } from "node:path";
import webpack, { type Configuration } from "webpack";
import { computedImportsPlugin } from "./computed-imports-plugin.js";
import { createRequirePlugin } from "./create-require-plugin.js";
import { moduleVariablePlugin } from "./module-variable-plugin.js";
import { modulesPlugin } from "./modules-plugin.js";
import { START_URL, type Modules } from "./modules.js";

export const OUTPUT_FILE = "bundle.js";

export function webpackConfig(modules: Modules, nodeEnv: string): Configuration {
  return {
    mode: "production",
    target: "es2022",
    context: parse(modules.sources.entry.path).root,
    entry: START_URL,
    devtool: false,
    performance: false,
    amd: false,
    node: { global: false, __dirname: "mock", __filename: "mock" },
    experiments: { asyncWebAssembly: false, css: false, html: false, typescript: false },
    output: {
      filename: OUTPUT_FILE,
      library: { type: "commonjs2" },
      uniqueName: "tfaas",
      chunkFormat: "commonjs",
      chunkLoading: false,
      asyncChunks: false,
      publicPath: "",
      // A module that threw throws again when next imported, and never gives half of its exports.
      strictModuleErrorHandling: true,
    },
    module: {
      defaultRules: ["javascript/auto", "javascript/esm", "json"].map((type) => ({ mimetype: type, type })),
      parser: {
        javascript: {
          anonymousDefaultExportName: true,
          importExportsPresence: "warn",
          // A re-exported type looks just like a missing export.
          reexportExportsPresence: false,
          importMeta: false,
          requireContext: false,
          requireEnsure: false,
          requireInclude: false,
          url: false,
          worker: false,
        },
      },
    },
    optimization: {
      nodeEnv,
      moduleIds: "natural",
      // Merging scopes renames functions and classes whose names collide, and code reads those names.
      concatenateModules: false,
      avoidEntryIife: false,
      mangleExports: false,
      // A package whose constants were inlined would be missing from the manifest.
      inlineExports: false,
      minimize: false,
      splitChunks: false,
      realContentHash: false,
    },
    plugins: [
      modulesPlugin(modules),
      computedImportsPlugin(modules),
      createRequirePlugin,
      moduleVariablePlugin,
      new webpack.DefinePlugin({ "import.meta": `({ url: "file:///index.js", dirname: "/", filename: "/index.js" })` }),
    ],
  };
}
