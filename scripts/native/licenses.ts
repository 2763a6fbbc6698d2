import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { listFiles } from "../lib/files.js";
import type { Toolchain } from "./toolchain.js";

interface InstalledPackage {
  name: string;
  files: string[];
  extracted_package_dir: string;
}

const publicDomain = new Set(["libsqlite"]);

/** The licence files of the code that ships, keyed by `<package>/<file>`. */
export function licensesOf(
  { prefix, llhttp }: Toolchain,
  libraries: string[],
  npmPackages: string[],
): Map<string, string> {
  const shipped = new Set(libraries.map((library) => relative(realpathSync(prefix), realpathSync(library))));
  const licenses = new Map([["llhttp/LICENSE", join(llhttp, "LICENSE")]]);
  for (const folder of npmPackages) {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`found no licence in ${folder}.`);
    licenses.set(join("npm", folder.replace(/.*node_modules\//, ""), file), join(folder, file));
  }
  for (const { name, files, extracted_package_dir } of installedPackages(prefix)) {
    if (publicDomain.has(name) || !files.some((file) => shipped.has(file))) continue;
    const folders = ["info/licenses", "share/licenses"].map((folder) => join(extracted_package_dir, folder));
    const found = folders.flatMap((folder) => listFiles(folder).map((file) => ({ folder, file })));
    if (found.length === 0) throw new Error(`found no licence for ${name} in ${extracted_package_dir}.`);
    for (const { folder, file } of found) licenses.set(join(name, relative(folder, file)), file);
  }
  return licenses;
}

function installedPackages(prefix: string): InstalledPackage[] {
  return listFiles(join(prefix, "conda-meta"))
    .filter((file) => file.endsWith(".json"))
    .map((file) => JSON.parse(readFileSync(file, "utf8")) as InstalledPackage);
}
