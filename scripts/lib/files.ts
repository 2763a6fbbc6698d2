import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

export function sha256(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}

/** The paths of all files below a folder, sorted; none if it does not exist. */
export function listFiles(folder: string): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? listFiles(join(folder, entry.name)) : [join(folder, entry.name)]))
    .sort();
}

/** The SHA-256 of each file below a folder, by its path from there. */
export function hashesOf(folder: string): Record<string, string> {
  return Object.fromEntries(listFiles(folder).map((file) => [relative(folder, file), sha256(readFileSync(file))]));
}

/** Replaces a file by rename, so that nobody sees half of it, and only if it differs, so that nothing rebuilds. */
export function writeIfChanged(path: string, content: string | Uint8Array, mode = 0o644): void {
  if (existsSync(path) && readFileSync(path).equals(Buffer.from(content))) return;
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, content, { mode });
  renameSync(draft, path);
}

/** Removes the files that no source produces any longer, but not another build's drafts. */
export function removeAllExcept(files: string[], kept: ReadonlySet<string>): void {
  for (const file of files) if (!kept.has(file) && !file.endsWith(".tmp")) rmSync(file, { force: true });
}
