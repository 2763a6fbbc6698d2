import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../lib/clean-up.js";
import { hashesOf } from "../lib/files.js";
import { inRepo } from "../lib/paths.js";
import { capture, progress, run } from "../lib/processes.js";
import { makeSecondCache } from "../lib/second-cache.js";
import { main as build } from "./build-native.js";

/** Builds the working tree here, and again from nothing in another folder with another cache, and compares the two. */
export async function main(): Promise<void> {
  await build();
  const scratch = temporaryFolder("reproduce");
  const clone = join(scratch, "second-clone");
  const listing = await capture("git", ["ls-files", "-z", "-co", "--exclude-standard"], { cwd: inRepo() });
  for (const file of listing.split("\0")) if (file && existsSync(inRepo(file))) cpSync(inRepo(file), join(clone, file));

  progress(`building again, in ${clone}`);
  const env = { ...process.env, XDG_CACHE_HOME: makeSecondCache(scratch) };
  await run(process.execPath, [join(clone, "scripts/run.mjs"), "build-native"], { env });

  const [first, second] = [resultsOf(inRepo()), resultsOf(clone)];
  const names = Object.keys({ ...first, ...second });
  const differing = names.filter((name) => first[name] !== second[name]);
  if (differing.length > 0) throw new Error(`the two builds differ in ${differing.join(", ")}.`);
  console.log(`The two builds agree on all ${names.length - 1} files of dist/native, and on the measurements:`);
  console.log(first["the measurements"]);
}

function resultsOf(clone: string): Record<string, string> {
  const release = readFileSync(join(clone, "generated/release.ts"), "utf8");
  return { ...hashesOf(join(clone, "dist/native")), "the measurements": release.slice(release.indexOf("= {") + 2, -2) };
}
