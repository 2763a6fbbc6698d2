import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { inCache } from "./paths.js";

const downloads = /^(packages|(rattler|llhttp|hiredis|quickjs|protobuf|ada|brotli)-\w+)$/;

/**
 * Makes a cache below `parent` that shares this user's downloads, but has no toolchain installed and no compiled
 * object. Its path differs in length from that of the user's. Gives the value for XDG_CACHE_HOME.
 */
export function makeSecondCache(parent: string): string {
  const home = join(parent, "cache".padEnd(inCache().length, "-"));
  mkdirSync(join(home, "tfaas"), { recursive: true });
  for (const name of readdirSync(inCache()).filter((name) => downloads.test(name))) {
    symlinkSync(inCache(name), join(home, "tfaas", name));
  }
  return home;
}
