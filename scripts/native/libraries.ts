import { existsSync } from "node:fs";
import { join } from "node:path";
import { capture } from "../lib/processes.js";
import type { Toolchain } from "./toolchain.js";

const glibc = /^(ld-linux-x86-64|lib(c|m|dl|rt|pthread|resolv|util))\.so\.\d+$/;

/** The toolchain's shared libraries that these programs load, directly or not, under the names that they ask for. */
export async function neededLibraries({ prefix, env }: Toolchain, programs: string[]): Promise<string[]> {
  const files = new Set(programs);
  for (const file of files) {
    const names = (await capture("patchelf", ["--print-needed", file], { env })).split("\n");
    for (const name of names.filter((name) => name !== "" && !glibc.test(name))) {
      const library = join(prefix, "lib", name);
      if (!existsSync(library)) throw new Error(`${file} needs ${name}, which neither glibc nor the toolchain has.`);
      files.add(library);
    }
  }
  return [...files].slice(programs.length).sort();
}
