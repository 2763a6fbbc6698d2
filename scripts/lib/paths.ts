import { homedir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "../../shared/package-root.js";

/** The absolute form of a path in the repository. */
export function inRepo(...parts: string[]): string {
  return join(packageRoot, ...parts);
}

/** A path in the cache that all of this user's clones share. */
export function inCache(...parts: string[]): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tfaas", ...parts);
}
