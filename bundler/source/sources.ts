// The one view of the disk that a build has: what an import means, and what a file holds.
import { realpathSync, statSync } from "node:fs";
import { dirname, extname, resolve } from "node:path";
import { originalPositionFor, TraceMap, LEAST_UPPER_BOUND } from "@jridgewell/trace-mapping";
import { fail, type Place } from "../problem.js";
import { bytesModule, wasmModule } from "./binary-modules.js";
import { Project, type SourceFile } from "./project.js";
import { Resolver } from "./resolver.js";
import { decodeText, decodeTextStrictly, parseJson, readBytes } from "./text.js";
import { needsTranspiling, transpile, type Transpiled } from "./transpile.js";
import { Tsconfigs } from "./tsconfig.js";

export type Format = "script" | "json" | "text" | "bytes" | "wasm";

export interface Loaded extends Transpiled {
  /** webpack's module types. With `esm`, a default import of CommonJS follows Node's rule. */
  type: "javascript/auto" | "javascript/esm" | "json";
}

const FORMATS: [RegExp, Format][] = [
  [/^(\.[cm]?[jt]s|\.[jt]sx|)$/, "script"],
  [/^\.json$/, "json"],
  [/^\.(txt|md|html?|css|csv|tsv|sql|svg|xml|ya?ml|toml|pem|graphql|gql)$/, "text"],
  [/^\.bin$/, "bytes"],
  [/^\.wasm$/, "wasm"],
];

// Packages hide imports of Node's modules from bundlers so, but an isolate has no `import()` of its own.
const HIDDEN_IMPORT = /(\/\*\s*)webpackIgnore:\s*true(\s*\*\/)/g;

export function formatOf(path: string): Format | undefined {
  const extension = extname(path).toLowerCase();
  return FORMATS.find(([pattern]) => pattern.test(extension))?.[1];
}

export class Sources {
  readonly project: Project;
  readonly entry: SourceFile;
  readonly tsconfigs: Tsconfigs;
  readonly resolver: Resolver;
  private readonly loaded = new Map<string, Loaded>();

  /** @param inputs Gets each path that the build reads, or looks for in vain. `folder/` stands for all its entries. */
  constructor(
    entryFile: string,
    readonly inputs: Set<string>,
    readonly keptApart: ReadonlySet<string> = new Set(),
  ) {
    inputs.add(resolve(entryFile));
    const path = locateEntry(entryFile);
    this.project = new Project(path, keptApart, inputs);
    this.entry = this.project.identify(path);
    this.tsconfigs = new Tsconfigs(this.project.root, inputs);
    this.resolver = new Resolver(this.project, this.tsconfigs);
  }

  load(file: SourceFile, format: Format): Loaded {
    const key = `${format} ${file.path}`;
    const loaded = this.loaded.get(key) ?? this.read(file, format);
    this.loaded.set(key, loaded);
    return loaded;
  }

  /** Where the user wrote what is at this position of a loaded script. */
  placeOf(file: SourceFile, position: { line: number; column: number }): Place {
    const map = this.loaded.get(`script ${file.path}`)?.map;
    if (map === undefined) return { file: file.label, line: position.line };
    const trace = new TraceMap(map);
    const line =
      originalPositionFor(trace, position).line ??
      originalPositionFor(trace, { ...position, bias: LEAST_UPPER_BOUND }).line;
    return { file: file.label, line: line ?? undefined };
  }

  private read(file: SourceFile, format: Format): Loaded {
    this.inputs.add(file.path);
    const bytes = readBytes(file.path, file.label);
    if (format === "wasm") return { type: "javascript/auto", code: wasmModule(bytes, file.label) };
    if (format === "bytes") return { type: "javascript/auto", code: bytesModule(bytes) };

    const text = file.installed ? decodeText(bytes) : decodeTextStrictly(bytes, file.label);
    if (format === "text") return { type: "javascript/auto", code: `module.exports = ${JSON.stringify(text)};` };
    if (format === "json") {
      parseJson(text, file.label);
      return { type: "json", code: text };
    }

    const script = text.replaceAll("\r", "\n").replace(HIDDEN_IMPORT, "$1webpackIgnore:false$2");
    const { code, map }: Transpiled = needsTranspiling(file)
      ? transpile(script, file, this.tsconfigs.for(file).options)
      : { code: script };
    // The user's own CommonJS runs even in a package of "type": "module".
    const isEsm = this.isDeclaredEsm(file) && (file.installed || /^(import|export)\b/m.test(code));
    return { type: isEsm ? "javascript/esm" : "javascript/auto", code, map };
  }

  private isDeclaredEsm({ path }: SourceFile): boolean {
    if (/\.[cm][jt]s$/.test(path)) return /\.m[jt]s$/.test(path);
    return this.project.scopeOf(dirname(path))?.json.type === "module";
  }
}

function locateEntry(file: string): string {
  const nextStep = "Give the path of the JavaScript or TypeScript file that exports the handler.";
  let path: string;
  try {
    path = realpathSync.native(file);
  } catch {
    fail(`cannot find the file "${file}"`, nextStep);
  }
  if (!statSync(path).isFile()) fail(`"${file}" is not a file`, nextStep);
  if (formatOf(path) !== "script") fail(`"${file}" is not JavaScript or TypeScript`, nextStep);
  return path;
}
