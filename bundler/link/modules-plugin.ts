// Makes webpack take every module from `Modules`, in place of its own resolver and loaders.
import { dirname } from "node:path";
import webpack, { type Compiler } from "webpack";
import { isOptionalPackage } from "../source/optional-imports.js";
import { portablePath } from "../source/project.js";
import { BUILTIN_URL, SCHEME, type Modules } from "./modules.js";

const PLUGIN = "TfaasModules";

export function modulesPlugin(modules: Modules) {
  return (compiler: Compiler): void => {
    compiler.hooks.compilation.tap(PLUGIN, (compilation, { normalModuleFactory }) => {
      normalModuleFactory.hooks.beforeResolve.tap(PLUGIN, (data) => {
        const kind = data.dependencyType === "esm" ? "import" : "require";
        const type = data.attributes?.type;
        const importer = modules.files.get(data.context)?.file;
        if (importer && isOptionalPackage(modules.sources.project, importer, data.request)) {
          // A static import is always reached, so it stays an error.
          for (const dependency of data.dependencies) dependency.optional ||= !dependency.type.startsWith("harmony");
        }
        data.request = modules.resolve(data.context, data.request, kind, type);
      });

      normalModuleFactory.hooks.factorize.tap(PLUGIN, ({ request }) =>
        request.startsWith(BUILTIN_URL) ? new webpack.ExternalModule(request, "commonjs", request) : undefined,
      );

      normalModuleFactory.hooks.resolveForScheme.for(SCHEME).tap(PLUGIN, (resource) => {
        // A module's context comes back with each of its imports, which tells us the importer.
        resource.context = resource.resource;
        Object.assign(resource.data, {
          mimetype: modules.load(resource.resource).type,
          ...sideEffectsData(modules, resource.resource),
        });
        return true;
      });

      const hooks = webpack.NormalModule.getCompilationHooks(compilation);
      hooks.readResource.for(SCHEME).tap(PLUGIN, ({ resource }) => modules.load(resource).code);
      hooks.processResult.tap(PLUGIN, (result, { resource }) => {
        const { map } = modules.load(resource);
        if (map === undefined) return result;
        return [result[0], JSON.stringify({ ...(JSON.parse(map) as object), sources: [resource] }), undefined];
      });
      compilation.hooks.buildModule.tap(PLUGIN, (module) => {
        module.useSourceMap = true;
      });
    });
  };
}

/** What webpack needs to honour `sideEffects` in a package.json. */
function sideEffectsData({ files, sources }: Modules, url: string): object {
  const file = files.get(url)?.file;
  if (!file) return {};
  // The nearest package.json may be a stub, in dist/esm say, that only sets "type".
  const scope = [dirname(file.path), file.package?.directory]
    .map((directory) => (directory === undefined ? undefined : sources.project.scopeOf(directory)))
    .find((each) => each?.json.sideEffects !== undefined);
  if (!scope) return {};
  return {
    descriptionFileData: scope.json,
    descriptionFileRoot: scope.directory,
    relativePath: `./${portablePath(scope.directory, file.path)}`,
  };
}
