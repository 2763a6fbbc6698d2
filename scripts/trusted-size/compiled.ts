// What the compiler reads to make the lean enclave.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { forEachInParallel } from "../lib/parallel.js";
import { capture, progress } from "../lib/processes.js";
import { nativeBuildFolder } from "../native/cmake.js";
import type { Toolchain } from "../native/toolchain.js";
import { notePreprocessed } from "./lines.js";

const LEAN_TARGETS =
  /\/(boundary|boundary-messages|enclave-messages|enclave-core|enclave-lean|lean-engine|quickjs)\.dir\//;

export interface CompiledFile {
  path: string;
  /** Those that the preprocessor keeps. */
  lines: number;
  /** Whether any of them becomes an instruction, with no optimisation and before the linker drops what is unused. */
  hasCode: boolean;
}

/** Compiles each unit again, as far as assembly, whose line table names the files that its code came from. */
export async function compiledFiles({ env }: Toolchain): Promise<CompiledFile[]> {
  const database = readFileSync(join(nativeBuildFolder, "compile_commands.json"), "utf8");
  const units = (JSON.parse(database) as { command: string; output: string }[]).filter(
    ({ output }) => LEAN_TARGETS.test(output) && !output.endsWith(".process.cc.o"),
  );
  progress(`reading the lean enclave's ${units.length} units`);
  const [kept, withCode] = [new Map<string, Set<number>>(), new Set<string>()];
  const scratch = mkdtempSync(join(tmpdir(), "tfaas-size-"));
  try {
    await forEachInParallel([...units.entries()], async ([index, { command }]) => {
      const plain = command.replace(/\S*-ffile-prefix-map=\S+|-o \S+/g, "");
      const flags = `-S -g1 -O0 -U_FORTIFY_SOURCE -w -dD -save-temps=obj -o "${scratch}/${index}.s"`;
      await capture("sh", ["-c", `${plain} ${flags}`], { cwd: nativeBuildFolder, env });
      const read = (extension: string) => readFileSync(join(scratch, `${index}.${extension}`), "latin1");
      notePreprocessed(read(command.endsWith(".c") ? "i" : "ii"), kept);
      for (const [, file = ""] of read("s").matchAll(/^\t\.file \d+ .*?"([^"]+)"$/gm))
        withCode.add(resolve(nativeBuildFolder, file));
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  // One file can have several spellings.
  const files = new Map<string, Set<number>>();
  for (const [name, lines] of kept) {
    const path = resolve(nativeBuildFolder, name);
    if (!name.startsWith("<") && lines.size > 0) files.set(path, new Set([...(files.get(path) ?? []), ...lines]));
  }
  return [...files].map(([path, lines]) => ({ path, lines: lines.size, hasCode: withCode.has(path) }));
}
