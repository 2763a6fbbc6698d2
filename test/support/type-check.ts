import { join } from "node:path";
import ts from "typescript";
import { packageRoot } from "../../shared/package-root.js";

/** As a new project has them. `tfaas` is the built package, with the declarations that users get. */
const OPTIONS: ts.CompilerOptions = {
  strict: true,
  module: ts.ModuleKind.Preserve,
  target: ts.ScriptTarget.ES2022,
  moduleDetection: ts.ModuleDetectionKind.Force,
  types: ["node", "jest"],
  typeRoots: [join(packageRoot, "node_modules", "@types")],
  allowJs: true,
  allowImportingTsExtensions: true,
  skipLibCheck: true,
  noEmit: true,
};

/** What the compiler says about these sources, which need not exist: Jest strips types without checking them. */
export function typeErrorsIn(sources: Record<string, string>): string {
  const host = ts.createCompilerHost(OPTIONS);
  const paths = Object.keys(sources);
  host.readFile = (path) => sources[path] ?? ts.sys.readFile(path);
  host.fileExists = (path) => path in sources || ts.sys.fileExists(path);
  host.directoryExists = (folder) => paths.some((path) => path.startsWith(folder)) || ts.sys.directoryExists(folder);
  const program = ts.createProgram(paths, OPTIONS, host);
  const problems = paths
    .map((path) => program.getSourceFile(path))
    .flatMap((file) => [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)]);
  return ts.formatDiagnostics([...program.getOptionsDiagnostics(), ...problems], host);
}
