import { randomUUID } from "node:crypto";
import { closeSync, fsyncSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fromBinary, type DescMessage, type MessageShape } from "@bufbuild/protobuf";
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
  // Not named after the file, whose name may be as long as one can be.
  const draft = join(folder, `.${randomUUID()}.tmp`);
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
    throw cannotWrite(path, cause);
  }
}

export function removeDurably(path: string): void {
  try {
    rmSync(path, { force: true });
    flush(dirname(path));
  } catch (cause) {
    throw cannotWrite(path, cause);
  }
}

/** Nothing for a damaged file either, which is for the host to report. */
export function readMessage<Schema extends DescMessage>(
  schema: Schema,
  path: string,
): MessageShape<Schema> | undefined {
  try {
    return fromBinary(schema, readFileSync(path));
  } catch {
    return undefined;
  }
}

function cannotWrite(path: string, cause: unknown): TfaasError {
  const message = `Cannot write ${path}: ${reasonOf(cause)}. Run this as the host's user, with room on the disk.`;
  return new TfaasError("UNAVAILABLE", message, { cause });
}
