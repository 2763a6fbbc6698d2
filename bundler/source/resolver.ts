// Finds the file that an import means. Imports of every kind of file come through here.
import fs from "node:fs";
import { dirname } from "node:path";
import enhancedResolve, { type Resolver as FileResolver } from "enhanced-resolve";
import { reasonOf } from "../../sdk/errors.js";
import { fail } from "../problem.js";
import { isMachineBound } from "./machine-bound.js";
import { isAddonFile, isAddonLoader, refuseAddon } from "./native-addons.js";
import { findBuiltin, type Builtin } from "./node-builtins.js";
import { packageNameIn } from "./optional-imports.js";
import type { Project, SourceFile } from "./project.js";
import type { Tsconfigs } from "./tsconfig.js";

export type ImportKind = "import" | "require";

/** A file, a module of Node's, or `false` where a package's `browser` field asks for an empty module. */
export type Resolution = SourceFile | Builtin | false;

type Platform = "worker" | "browser" | "node" | "default";
type Attempt = { found: string | Builtin | false } | { error: string };

const SCRIPT_EXTENSIONS = [".js", ".mjs", ".cjs", ".jsx"];
const TYPESCRIPT_EXTENSIONS = [".ts", ".tsx", ".mts", ".cts"];

export class Resolver {
  private readonly fileSystem = new enhancedResolve.CachedInputFileSystem(fs, Infinity);
  private readonly resolvers = new Map<string, FileResolver>();
  private readonly machineBound = new Map<string, boolean>();

  constructor(
    private readonly project: Project,
    private readonly tsconfigs: Tsconfigs,
  ) {}

  resolve(importer: SourceFile, request: string, kind: ImportKind): Resolution {
    const attempt = this.search(importer, request, kind);
    if ("error" in attempt) {
      return isAddonFile(request) ? refuseAddon(request) : explainFailure(request, kind, attempt.error);
    }
    if (typeof attempt.found !== "string") return attempt.found;
    if (isAddonFile(attempt.found)) refuseAddon(request);
    return this.project.identify(attempt.found);
  }

  private search(importer: SourceFile, request: string, kind: ImportKind): Attempt {
    const on = (platform: Platform, target = request) => this.attempt(importer, target, kind, platform);
    if (isRelative(request)) return this.preferNode(on);

    for (const candidate of this.tsconfigs.for(importer).candidatesFor(request)) {
      const aliased = on("node", candidate);
      if ("found" in aliased) return aliased;
    }
    const builtin = findBuiltin(request);
    if (builtin) return { found: builtin };
    if (isAddonLoader(request))
      return this.isReplacedForBrowsers(importer, request) ? on("browser") : refuseAddon(request);

    // A package lists its conditions in its own order, so ours are ranked by trying them one by one.
    const [worker, plain] = [on("worker"), on("default")];
    if ("found" in worker && !("found" in plain && plain.found === worker.found)) return worker;
    return this.preferNode(on);
  }

  /** A build for browsers often needs a DOM, or leaves out part of the package's API. So it is the last resort. */
  private preferNode(on: (platform: Platform) => Attempt): Attempt {
    const node = on("node");
    if ("found" in node && typeof node.found === "string" && !this.isMachineBound(node.found)) return node;
    const browser = on("browser");
    return "found" in browser ? browser : node;
  }

  private isMachineBound(path: string): boolean {
    const isBound = this.machineBound.get(path) ?? isMachineBound(path);
    this.machineBound.set(path, isBound);
    return isBound;
  }

  private isReplacedForBrowsers(importer: SourceFile, request: string): boolean {
    const browser = this.project.scopeOf(dirname(importer.path))?.json.browser;
    return typeof browser === "object" && browser !== null && Object.hasOwn(browser, request);
  }

  private attempt(importer: SourceFile, request: string, kind: ImportKind, platform: Platform): Attempt {
    const resolver = this.resolverFor(kind, platform, importer.installed);
    try {
      const { inputs } = this.project;
      const tracking = { fileDependencies: inputs, missingDependencies: inputs };
      const found = resolver.resolveSync({}, dirname(importer.path), request, tracking);
      // The resolver escapes "#" in a path, to tell it from a fragment.
      return { found: found && found.replaceAll("\0#", "#") };
    } catch (error) {
      return { error: reasonOf(error) };
    }
  }

  private resolverFor(kind: ImportKind, platform: Platform, installed: boolean): FileResolver {
    const key = `${kind} ${platform} ${installed}`;
    const browserField = platform === "browser" ? ["browser"] : [];
    const resolver =
      this.resolvers.get(key) ??
      enhancedResolve.ResolverFactory.createResolver({
        fileSystem: this.fileSystem,
        useSyncFileSystemCalls: true,
        conditionNames: [platform, kind, "module"],
        aliasFields: browserField,
        mainFields: [...browserField, ...(kind === "import" ? ["module", "main"] : ["main", "module"])],
        // Packages that ship their TypeScript beside their JavaScript mean the JavaScript to run.
        extensions: installed
          ? [".js", ".json", ...SCRIPT_EXTENSIONS, ...TYPESCRIPT_EXTENSIONS, ".node"]
          : [...TYPESCRIPT_EXTENSIONS, ...SCRIPT_EXTENSIONS, ".json", ".node"],
        extensionAlias: {
          ".js": [".js", ".ts", ".tsx"],
          ".jsx": [".jsx", ".tsx"],
          ".mjs": [".mjs", ".mts"],
          ".cjs": [".cjs", ".cts"],
        },
      });
    this.resolvers.set(key, resolver);
    return resolver;
  }
}

export function isRelative(request: string): boolean {
  return /^\.\.?(\/|$)/.test(request);
}

function explainFailure(request: string, kind: ImportKind, error: string): never {
  if (/is not exported|is not imported|exports field/.test(error)) {
    fail(
      `imports "${request}", which its package does not export under any of the conditions tried: ` +
        `worker, node, browser, ${kind}, module, default`,
      `Check "exports" in its package.json; if that names built files, build the package first.`,
    );
  }
  if (request.startsWith("node:")) {
    fail(`imports "${request}", which is not a module of Node that tfaas knows`, "See docs/compatibility.md.");
  }
  if (/^[a-z][a-z\d+.-]+:/i.test(request)) {
    fail(`imports "${request}", which is neither a file nor a package`, "Install it from npm, and import it by name.");
  }
  const packageName = packageNameIn(request);
  fail(
    `imports "${request}", which cannot be found`,
    packageName
      ? `Check the name, or run: npm install ${packageName}`
      : `Check the path${isRelative(request) ? "" : `, and "paths" in tsconfig.json`}.`,
  );
}
