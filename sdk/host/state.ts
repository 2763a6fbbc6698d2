// A data folder's state: its sealed realm, its store, and the runtime that can open them. host/state.h has the host's side.
import {
  constants,
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { reasonOf, TfaasError } from "../errors.js";
import { flush, writeDurably } from "./durable.js";
import { nativeProgram } from "./programs.js";

/** The data folder itself, until the first upgrade or restore. */
export function stateFolder(dataDir: string): string {
  try {
    return join(dataDir, basename(readlinkSync(join(dataDir, "state"))));
  } catch {
    return dataDir;
  }
}

export const hasRealm = (dataDir: string): boolean => existsSync(join(stateFolder(dataDir), "realm.sealed"));

/** This package's `dist/native`. */
export const installedRuntime = (): string => dirname(dirname(nativeProgram("tfaas-enclave")));

export const keptRuntime = (state: string): string => join(state, "kept-runtime");

/** The programs that this state's enclave runs from. */
export const runtimeOf = (state: string): string =>
  existsSync(keptRuntime(state)) ? keptRuntime(state) : installedRuntime();

/** Gramine's manifest is measured too, and a later release may write another. So a kept runtime keeps its first. */
export function keptManifest(runtime: string, sizeMb: number, render: () => string): string {
  if (runtime !== keptRuntime(dirname(runtime))) return render();
  const path = join(runtime, `sgx-${sizeMb}.manifest`);
  if (!existsSync(path)) writeDurably(path, Buffer.from(render()));
  return readFileSync(path, "utf8");
}

/** Only the runtime that sealed a realm can open it or hand it on, and installing another release replaces its files. */
export function keepRuntime(state: string, runtime: string): void {
  const kept = keptRuntime(state);
  let draft: string | undefined;
  try {
    draft = mkdtempSync(`${kept}.`);
    cpSync(runtime, draft, { recursive: true, dereference: true, mode: constants.COPYFILE_FICLONE });
    for (const path of ["", ...readdirSync(draft, { recursive: true, encoding: "utf8" })]) flush(join(draft, path));
    rmSync(kept, { recursive: true, force: true });
    renameSync(draft, kept);
    flush(state);
  } catch (cause) {
    if (draft !== undefined) rmSync(draft, { recursive: true, force: true });
    const message = `Cannot copy the runtime to ${kept}: ${reasonOf(cause)}. Make room in the data folder.`;
    throw new TfaasError("UNAVAILABLE", message, { cause });
  }
}
