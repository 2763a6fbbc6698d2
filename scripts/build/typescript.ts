import { resolve, sep } from "node:path";
import type ts from "typescript";
import { listFiles, removeAllExcept, writeIfChanged } from "../lib/files.js";
import { inRepo } from "../lib/paths.js";
import { progress } from "../lib/processes.js";
import { unlessCurrent } from "../lib/stamps.js";

const shippedFolders = ["sdk", "cli", "bundler", "testing", "shared", "generated"];
const entryFolders = ["sdk", "bundler", "testing"];

/** Compiles the package into dist/, with declarations. Types are checked by `npm run lint`, not here. */
export async function compileTypeScript(): Promise<void> {
  const sources = shippedFolders.flatMap((folder) => listFiles(inRepo(folder)));
  const inputs = [...sources, inRepo("tsconfig.json"), inRepo("package-lock.json"), __filename];
  const isOthers = (file: string) => ["native", "browser"].some((name) => file.startsWith(inRepo("dist", name) + sep));
  const outputs = () => listFiles(inRepo("dist")).filter((file) => !isOthers(file));
  await unlessCurrent({ name: "typescript", inputs, outputs }, async () => {
    progress("compiling TypeScript");
    const files = await emit(new Set(sources));
    // Each ES module only re-exports the CommonJS one, so a process never has two TfaasError classes.
    for (const folder of entryFolders) {
      for (const name of ["index.mjs", "index.d.mts"]) {
        files.set(inRepo("dist", folder, name), 'export * from "./index.js";\n');
      }
    }
    for (const [path, text] of files) writeIfChanged(path, text, text.startsWith("#!") ? 0o755 : 0o644);
    removeAllExcept(outputs(), new Set(files.keys()));
  });
}

async function emit(sources: ReadonlySet<string>): Promise<Map<string, string>> {
  // Loaded late: it takes longer than a build with nothing to do.
  const compiler = (await import("typescript")).default;
  const config: unknown = compiler.readConfigFile(inRepo("tsconfig.json"), (path) =>
    compiler.sys.readFile(path),
  ).config;
  const { options, fileNames } = compiler.parseJsonConfigFileContent(config, compiler.sys, inRepo());
  const program = compiler.createProgram(
    fileNames.filter((file) => sources.has(resolve(file))),
    { ...options, noEmit: false, noCheck: true, declaration: true, outDir: inRepo("dist") },
  );
  const files = new Map<string, string>();
  const { diagnostics } = program.emit(undefined, (path, text) => files.set(resolve(path), text));
  const errors = [...program.getSyntacticDiagnostics(), ...diagnostics];
  if (errors.length > 0)
    throw new Error(`the TypeScript does not compile\n${compiler.formatDiagnostics(errors, host)}`);
  return files;
}

const host: ts.FormatDiagnosticsHost = {
  getCurrentDirectory: inRepo,
  getCanonicalFileName: (name) => name,
  getNewLine: () => "\n",
};
