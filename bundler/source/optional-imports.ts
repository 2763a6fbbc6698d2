// Packages often require, only when asked to, a package that their users need not install: a driver, say.
import { isAddonFile, isAddonLoader } from "./native-addons.js";
import type { Project, SourceFile } from "./project.js";

export function packageNameIn(request: string): string | undefined {
  return /^(?:@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(request)?.[0];
}

/** Whether an installed file names a package that its own does not insist on. */
export function isOptionalPackage(project: Project, importer: SourceFile, request: string): boolean {
  const name = packageNameIn(request);
  if (!name || !importer.installed || !importer.package || isAddonLoader(request) || isAddonFile(request)) return false;
  const json = project.scopeOf(importer.package.directory)?.json ?? {};
  const entryIn = (field: string): unknown => Reflect.get(Object(json[field]) as object, name);
  if (entryIn("optionalDependencies") !== undefined || entryIn("peerDependenciesMeta") !== undefined) return true;
  return entryIn("dependencies") === undefined && entryIn("peerDependencies") === undefined;
}
