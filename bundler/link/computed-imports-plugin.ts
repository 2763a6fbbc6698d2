// Imports whose name is computed. One that stays in a named folder, as import(`./locales/${name}.json`)
// does, bundles the files that match. Any other bundles nothing, and so finds only Node's own modules.
import { statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import type { Compiler } from "webpack";
import { portablePath } from "../source/project.js";
import { isRelative } from "../source/resolver.js";
import { formatOf } from "../source/sources.js";
import { urlOf, type Modules } from "./modules.js";

const PLUGIN = "TfaasComputedImports";
const NEVER_MATCHED = /(^|\/)node_modules\/|\.d\.[cm]?ts$|\.(test|spec)\.\w+$/;

// In place of the sources that webpack gives such an import, which only throw. `require` is the enclave's.
const LEFT_TO_THE_ENCLAVE = {
  getSourceForEmptyContext: () =>
    "module.exports = (id) => require(id); module.exports.resolve = (id) => (require(id), id);",
  getSourceForEmptyAsyncContext: () => "module.exports = async (id) => ({ ...require(id), default: require(id) });",
};

interface ContextRequest {
  context: string;
  request: string;
  regExp: RegExp | false;
  dependencies: { critical?: string | false | undefined }[];
}

export function computedImportsPlugin(modules: Modules) {
  return (compiler: Compiler): void => {
    compiler.hooks.compilation.tap(PLUGIN, ({ hooks }) => {
      hooks.buildModule.tap(PLUGIN, (module) => {
        if ("getSourceForEmptyContext" in module) Object.assign(module, LEFT_TO_THE_ENCLAVE);
      });
    });
    compiler.hooks.contextModuleFactory.tap(PLUGIN, (factory) => {
      factory.hooks.beforeResolve.tap(PLUGIN, (data) => {
        const folder = findFolder(modules, data as ContextRequest);
        if (!folder) {
          for (const dependency of (data as ContextRequest).dependencies) dependency.critical = "computed";
        }
        // webpack insists on resolving some real folder, whose path is replaced below.
        return {
          ...data,
          context: folder ?? modules.sources.project.root,
          request: ".",
          regExp: folder ? data.regExp : false,
        };
      });

      factory.hooks.afterResolve.tap(PLUGIN, (data) => {
        const folder = data.context;
        const placeholder = modules.sources.project.identify(join(folder, "*"));
        const resource = urlOf("folder", placeholder);
        modules.folders.set(resource, placeholder);
        const resolveDependencies: typeof data.resolveDependencies = (fileSystem, options, done) => {
          const test = (path: string) => {
            modules.sources.inputs.add(dirname(path) + sep);
            return isImportable(portablePath(folder, path));
          };
          const include = { test } as RegExp;
          factory.resolveDependencies(fileSystem, { ...options, resource: folder, include }, (error, found) => {
            for (const dependency of found ?? []) Object.assign(dependency, { _context: resource });
            done(error, found);
          });
        };
        return { ...data, resource, resolveDependencies };
      });
    });
  };
}

function findFolder({ files, sources }: Modules, { context, request, regExp }: ContextRequest): string | undefined {
  const importer = files.get(context)?.file;
  // "./" + name would sweep up a whole project, with whatever else lies in it.
  if (!importer || !regExp || !isRelative(request) || /^\.\.?$/.test(basename(request))) return undefined;
  const folder = join(dirname(importer.path), request);
  sources.inputs.add(resolve(folder) + sep);
  return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? folder : undefined;
}

function isImportable(path: string): boolean {
  return /\.\w+$/.test(path) && formatOf(path) !== undefined && !NEVER_MATCHED.test(path);
}
