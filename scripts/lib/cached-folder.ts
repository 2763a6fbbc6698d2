import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withLock } from "./file-lock.js";
import { sha256 } from "./files.js";
import { inCache } from "./paths.js";

/** Gives a folder in the user's cache, filled once for each `key`, even when runs overlap or are interrupted. */
export async function cachedFolder(
  name: string,
  key: string,
  fill: (folder: string) => Promise<void>,
): Promise<string> {
  const folder = inCache(`${name}-${sha256(key).slice(0, 12)}`);
  // A marker rather than a rename, because a conda prefix only works where it was installed.
  const marker = join(folder, ".complete");
  if (existsSync(marker)) return folder;
  await withLock(`${folder}.lock`, async () => {
    if (existsSync(marker)) return;
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    await fill(folder);
    writeFileSync(marker, "");
  });
  return folder;
}
