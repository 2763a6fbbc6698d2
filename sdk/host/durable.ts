import { randomUUID } from "node:crypto";
import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { reasonOf, TfaasError } from "../errors.js";

/** Makes a file, or a folder's list of names, outlast a power cut. */
export function flush(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Atomic. It makes the file's folder if need be. */
export function writeDurably(path: string, bytes: Uint8Array): void {
  const folder = dirname(path);
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    try {
      writeFileSync(draft, bytes, { mode: 0o600, flush: true });
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
    for (const changed of [folder, dirname(folder)]) flush(changed);
  } catch (cause) {
    const message = `Cannot write ${path}: ${reasonOf(cause)}. Run this as the host's user, with room on the disk.`;
    throw new TfaasError("UNAVAILABLE", message, { cause });
  }
}
