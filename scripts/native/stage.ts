import { readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { listFiles, removeAllExcept, writeIfChanged } from "../lib/files.js";
import { inCache, inRepo } from "../lib/paths.js";
import { capture } from "../lib/processes.js";
import { unlessCurrent } from "../lib/stamps.js";
import { cppFolders, nativeBuildFolder } from "./cmake.js";
import { neededLibraries } from "./libraries.js";
import { licensesOf } from "./licenses.js";
import { neutralizePrefix } from "./prefix.js";
import { gnuTool, type Toolchain } from "./toolchain.js";

/** Fills dist/native/ with programs and all that they load, so that the folder runs from anywhere. */
export async function stage(
  toolchain: Toolchain,
  names: string[],
  npmPackages: string[],
  furtherFiles = new Map<string, Buffer>(),
): Promise<void> {
  const programs = names.map((name) => join(nativeBuildFolder, "bin", name));
  const libraries = await neededLibraries(toolchain, programs);
  const staged = new Set<string>();
  for (const source of [...libraries, ...programs]) {
    const isProgram = programs.includes(source);
    const target = inRepo("dist/native", isProgram ? "bin" : "lib", basename(source));
    const step = { name: `stage-${basename(source)}`, inputs: [source, __filename], outputs: () => [target] };
    await unlessCurrent(step, async () => writeIfChanged(target, await portable(toolchain, source, isProgram), 0o755));
    staged.add(target);
  }
  for (const [name, source] of licensesOf(toolchain, libraries, npmPackages)) {
    const target = inRepo("dist/native/licenses", name);
    writeIfChanged(target, readFileSync(source));
    staged.add(target);
  }
  for (const [path, bytes] of furtherFiles) {
    writeIfChanged(inRepo("dist/native", path), bytes, path.startsWith("licenses/") ? 0o644 : 0o755);
    staged.add(inRepo("dist/native", path));
  }
  removeAllExcept(listFiles(inRepo("dist/native")), staged);
}

/** What ships of a program or a library. Its draft is written in `scratch`. */
export async function portable(
  toolchain: Toolchain,
  source: string,
  isProgram: boolean,
  scratch = nativeBuildFolder,
): Promise<Buffer> {
  const draft = join(scratch, "staging.tmp");
  await capture(gnuTool(toolchain, "strip"), ["--strip-unneeded", "-o", draft, source]);
  const binary = readFileSync(draft);
  rmSync(draft);
  if (!isProgram) neutralizePrefix(binary, toolchain.prefix);
  // A clone may have a name as plain as /src, so only its C++ folders count as its paths.
  const localPaths = [inCache(), ...[...cppFolders, "build"].map((folder) => inRepo(folder))];
  const leak = localPaths.find((path) => binary.includes(path));
  if (leak && isProgram) throw new Error(`${basename(source)} contains ${leak}, a path of this machine.`);
  return binary;
}
