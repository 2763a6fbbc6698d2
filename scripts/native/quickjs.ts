import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeIfChanged } from "../lib/files.js";
import { inRepo } from "../lib/paths.js";
import type { Toolchain } from "./toolchain.js";

/** QuickJS's source as it is compiled, with its licence. */
export const quickJsFolder = inRepo("build/quickjs");

export function prepareQuickJs({ quickJs }: Toolchain): void {
  const patch = readFileSync(inRepo("enclave/quickjs/port/quickjs.patch"), "utf8");
  for (const name of readdirSync(quickJs)) {
    const source = readFileSync(join(quickJs, name), "utf8");
    writeIfChanged(join(quickJsFolder, name), name === "quickjs.c" ? applyPatch(source, patch) : source);
    if (name === "quickjs.c") writeIfChanged(join(quickJsFolder, "LICENSE"), source.slice(0, source.indexOf("#")));
  }
}

/** A hunk has no line numbers, and so must say where it goes by its text alone. */
export function applyPatch(source: string, patch: string): string {
  for (const hunk of patch.split(/^@@.*\n/m).slice(1)) {
    const lines = hunk.trimEnd().split("\n");
    const without = (mark: string) =>
      `\n${lines.flatMap((line) => (line.startsWith(mark) ? [] : [line.slice(1)])).join("\n")}\n`;
    const parts = source.split(without("+"));
    if (parts.length !== 2) throw new Error(`this hunk fits ${parts.length - 1} places, and must fit one:\n${hunk}`);
    source = parts.join(without("-"));
  }
  return source;
}
