// Copies of one release of a package are bundled once, so that hoisting cannot change the hash.
// This finds the copies for which that would be wrong: one is patched, or has other dependencies.
import { join, relative } from "node:path";
import { ProblemError } from "../problem.js";
import type { Package, SourceFile } from "./project.js";
import type { ImportKind } from "./resolver.js";
import type { Format, Sources } from "./sources.js";

/** A file in the bundle, and what it imports. */
export interface BundledFile {
  file: SourceFile;
  format: Format;
  imports: { request: string; kind: ImportKind }[];
}

/** Gives the ids of the packages whose copies differ. */
export function findDifferingCopies(sources: Sources, bundled: BundledFile[]): Set<string> {
  const differing = new Set<string>();
  // Resolving a copy's imports may discover more copies, which this loop then reaches as well.
  for (const copy of sources.project.packages.values()) {
    if (bundled.some((original) => differsIn(copy, original, sources))) differing.add(copy.id);
  }
  return differing;
}

function differsIn(copy: Package, { file, format, imports }: BundledFile, sources: Sources): boolean {
  if (file.package?.id !== copy.id || file.package === copy) return false;
  const twin = sources.project.identify(join(copy.directory, relative(file.package.directory, file.path)));
  const disagree = (read: (file: SourceFile) => unknown) => outcome(() => read(file)) !== outcome(() => read(twin));
  return (
    disagree((each) => sources.load(each, format).code) ||
    imports.some(({ request, kind }) =>
      disagree((each) => {
        const target = sources.resolver.resolve(each, request, kind);
        return target && ("builtin" in target ? target.builtin : target.id);
      }),
    )
  );
}

function outcome(action: () => unknown): unknown {
  try {
    return action();
  } catch (error) {
    if (error instanceof ProblemError) return undefined;
    throw error;
  }
}
