import { chmodSync, mkdirSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { reasonOf, TfaasError } from "../errors.js";

export const localDataDir = (): string => resolve(".tfaas");

/** Makes the folder if need be, and gives its one true path. */
export function prepareDataFolder(dataDir: string): string {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    // A folder that already holds files may be the user's own, which git must not lose sight of.
    if (readdirSync(dataDir).length === 0) {
      chmodSync(dataDir, 0o700);
      writeFileSync(join(dataDir, ".gitignore"), "*\n");
    }
    return realpathSync(dataDir);
  } catch (cause) {
    const message = `Cannot keep a host's data in ${dataDir}: ${reasonOf(cause)}. Use a folder that you can write to.`;
    throw new TfaasError("BAD_INPUT", message, { cause });
  }
}
