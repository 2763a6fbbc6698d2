import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { listFiles } from "../lib/files.js";
import { packagesOf } from "./packages.js";
import { quickJsFolder } from "./quickjs.js";
import type { Toolchain } from "./toolchain.js";

const publicDomain = new Set(["libsqlite"]);

/** The licence files of the code that ships, keyed by `<package>/<file>`. */
export function licensesOf(
  { prefix, llhttp, hiredis, json, mbedtls }: Toolchain,
  libraries: string[],
  npmPackages: string[],
): Map<string, string> {
  const licenses = new Map([
    ["llhttp/LICENSE", join(llhttp, "LICENSE")],
    ["quickjs/LICENSE", join(quickJsFolder, "LICENSE")],
    ["hiredis/COPYING", join(hiredis, "COPYING")],
  ]);
  for (const folder of npmPackages) {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`found no licence in ${folder}.`);
    licenses.set(join("npm", folder.replace(/.*node_modules\//, ""), file), join(folder, file));
  }
  const compiledIn = [
    ...packagesOf(json, [join(json, "include/nlohmann/json.hpp")]),
    ...packagesOf(mbedtls, [join(mbedtls, "lib/libmbedtls.a")]),
  ];
  for (const { name, extracted_package_dir } of [...packagesOf(prefix, libraries), ...compiledIn]) {
    if (publicDomain.has(name)) continue;
    const folders = ["info/licenses", "share/licenses"].map((folder) => join(extracted_package_dir, folder));
    const found = folders.flatMap((folder) => listFiles(folder).map((file) => ({ folder, file })));
    if (found.length === 0) throw new Error(`found no licence for ${name} in ${extracted_package_dir}.`);
    for (const { folder, file } of found) licenses.set(join(name, relative(folder, file)), file);
  }
  return licenses;
}
