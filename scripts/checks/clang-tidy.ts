import { existsSync, readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { sha256, writeIfChanged } from "../lib/files.js";
import { forEachInParallel } from "../lib/parallel.js";
import { inCache, inRepo } from "../lib/paths.js";
import { capture } from "../lib/processes.js";
import { buildNative } from "../native/build.js";
import { cppFolders, nativeBuildFolder } from "../native/cmake.js";
import { clangFlags, type Toolchain } from "../native/toolchain.js";
import { installToolchain } from "../toolchain/conda.js";

/** An entry of compile_commands.json. */
interface Unit {
  file: string;
  command: string;
  output: string;
}

/** Lints each unit of the build, with all that it includes of ours, unless the very same text has passed before, in any clone. */
export async function clangTidy(): Promise<void> {
  // The build makes the generated headers, and records what each file includes.
  const toolchain = await buildNative({ withTests: true });
  const program = join(await installToolchain("lint"), "bin/clang-tidy");
  // Compiler warnings are GCC's business.
  const flags = [...clangFlags(toolchain), "-w"].map((flag) => `--extra-arg=${flag}`);
  const units = ownUnits();
  const failed: string[] = [];
  let done = 0;
  await forEachInParallel(units, async (unit) => {
    const name = relative(inRepo(), unit.file);
    const passMarker = inCache("clang-tidy-passes", await fingerprint(unit, program, toolchain));
    done++;
    if (existsSync(passMarker)) return;
    console.error(`[${done}/${units.length}] ${name}`);
    try {
      await capture(program, ["--quiet", "-p", nativeBuildFolder, ...flags, unit.file]);
      writeIfChanged(passMarker, "");
    } catch (error) {
      console.error((error as Error).message);
      failed.push(name);
    }
  });
  if (failed.length > 0) throw new Error(`clang-tidy has findings in ${failed.join(", ")}`);
}

function ownUnits(): Unit[] {
  const units = JSON.parse(readFileSync(join(nativeBuildFolder, "compile_commands.json"), "utf8")) as Unit[];
  const folders = [join(nativeBuildFolder, "units"), ...cppFolders.map((folder) => inRepo(folder))];
  return units.filter(({ file }) => folders.some((folder) => file.startsWith(folder)));
}

async function fingerprint({ file, command, output }: Unit, program: string, { env }: Toolchain): Promise<string> {
  const listing = await capture(
    "ninja",
    ["-t", "deps", relative(nativeBuildFolder, resolve(nativeBuildFolder, output))],
    {
      cwd: nativeBuildFolder,
      env,
    },
  );
  const included = (listing.match(/(?<=^ {4}).+/gm) ?? []).map((path) => resolve(nativeBuildFolder, path));
  if (!included.includes(file)) throw new Error(`the build has no record of what ${file} includes.`);
  // The toolchains' paths hold the hashes of their locks, which stand for their own headers.
  const inputs = [inRepo(".clang-tidy"), __filename, ...included.filter((path) => !path.startsWith(inCache()))];
  const digests = inputs.map((path) => sha256(readFileSync(path)));
  return sha256(JSON.stringify([program, command.replaceAll(inRepo(), ""), digests]));
}
