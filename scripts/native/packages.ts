import { readFileSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { listFiles } from "../lib/files.js";

interface InstalledPackage {
  name: string;
  version: string;
  files: string[];
  extracted_package_dir: string;
}

/** The conda packages that these libraries of the toolchain come from, each with its share of them. */
export function packagesOf(prefix: string, libraries: string[]): (InstalledPackage & { libraries: string[] })[] {
  const inPrefix = (library: string) => relative(realpathSync(prefix), realpathSync(library));
  const located = libraries.map((library) => ({ library, file: inPrefix(library) }));
  return listFiles(join(prefix, "conda-meta"))
    .filter((file) => file.endsWith(".json"))
    .map((file) => JSON.parse(readFileSync(file, "utf8")) as InstalledPackage)
    .map((each) => ({
      ...each,
      libraries: located.filter(({ file }) => each.files.includes(file)).map(({ library }) => library),
    }))
    .filter((each) => each.libraries.length > 0);
}
