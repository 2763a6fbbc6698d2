import { randomUUID } from "node:crypto";
import { linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { reasonOf, systemCodeOf, TfaasError } from "../errors.js";
import { encodingOf } from "../text-files.js";

const CHOOSE_ANOTHER_HOME = "Set TFAAS_HOME to a folder that you can write to.";

/** A path under the user's `TFAAS_HOME`. */
export function homePath(...parts: string[]): string {
  return resolve(process.env["TFAAS_HOME"] || join(homedir(), ".config", "tfaas"), ...parts);
}

export function readIfPresent(path: string): string | undefined {
  try {
    // PowerShell's ">" saves a key or an approval as UTF-16.
    const bytes = readFileSync(path);
    return new TextDecoder(encodingOf(bytes)).decode(bytes);
  } catch (cause) {
    if (systemCodeOf(cause) === "ENOENT") return undefined;
    throw new TfaasError("BAD_INPUT", `Cannot read ${path}: ${reasonOf(cause)}. Check its path and rights.`, { cause });
  }
}

/** A stored JSON object of this format version, or `undefined` for anything else. */
export function readVersioned(path: string, version: number): Record<string, unknown> | undefined {
  const text = readIfPresent(path);
  try {
    const value = JSON.parse(text ?? "null") as Record<string, unknown> | null;
    return value?.["version"] === version ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Writes a private file that no reader can see half written. */
export function replaceFile(path: string, text: string, nextStep = CHOOSE_ANOTHER_HOME): void {
  publish(path, text, nextStep, renameSync);
}

/** As `replaceFile`, but of several writers the first wins. */
export function createFileOnce(path: string, text: string): void {
  publish(path, text, CHOOSE_ANOTHER_HOME, (draft) => {
    try {
      linkSync(draft, path);
    } catch (error) {
      if (systemCodeOf(error) !== "EEXIST") throw error;
    }
  });
}

function publish(path: string, text: string, nextStep: string, move: (draft: string, path: string) => void): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    try {
      writeFileSync(draft, text, { mode: 0o600, flush: true });
      move(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch (cause) {
    throw new TfaasError("BAD_INPUT", `Cannot write ${path}: ${reasonOf(cause)}. ${nextStep}`, { cause });
  }
}
