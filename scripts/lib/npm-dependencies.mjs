import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** @typedef {Record<string, { version?: string, optional?: boolean }>} Packages */

/**
 * Runs `npm ci` in a folder, unless its node_modules already matches its lock.
 * @param {string} folder
 */
export function installDependencies(folder) {
  if (isInstalled(folder)) return;
  console.error(`> installing npm packages in ${folder}`);
  // The flags undo what an outer `npm install -g` or `npm pack --dry-run` passes down in the environment.
  const flags = "--include=dev --include=optional --ignore-scripts --no-global --no-dry-run --no-audit --no-fund";
  const { status } = spawnSync(`npm ci ${flags}`, { cwd: folder, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) throw new Error(`npm ci failed in ${folder}. Its output is above.`);
}

/** @param {string} folder */
function isInstalled(folder) {
  // npm writes this record last, so an interrupted install has none.
  const record = join(folder, "node_modules/.package-lock.json");
  if (!existsSync(record)) return false;
  const installed = readPackages(record);
  return Object.entries(readPackages(join(folder, "package-lock.json"))).every(([path, locked]) =>
    installed[path] ? installed[path].version === locked.version : path === "" || locked.optional,
  );
}

/** @param {string} lockFile */
function readPackages(lockFile) {
  /** @type {unknown} */
  const lock = JSON.parse(readFileSync(lockFile, "utf8"));
  return /** @type {{ packages: Packages }} */ (lock).packages;
}
