import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { renameSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { reasonOf, TfaasError } from "../errors.js";
import { flush } from "./durable.js";
import { nativeProgram } from "./programs.js";
import { hasRealm } from "./state.js";

/** Copies the store as of one instant, whether or not its host runs. Gives the size in bytes. Paths are absolute. */
export function backUpHost(dataDir: string, file: string): number {
  if (!hasRealm(dataDir)) {
    throw new TfaasError("BAD_INPUT", `${dataDir} holds no realm. Name a host's data folder with --data-dir.`);
  }
  const draft = `${file}.${randomUUID()}.tmp`;
  const args = ["--data-dir", dataDir, "--backup", draft];
  try {
    const { status, signal, error, stdout } = spawnSync(nativeProgram("tfaas-host"), args, {
      env: {},
      encoding: "utf8",
    });
    if (error) throw error;
    if (signal) throw new Error(`tfaas-host was ended by ${signal}`);
    if (status !== 0) throw new Error((JSON.parse(stdout) as { error: string }).error);
    flush(draft);
    renameSync(draft, file);
    flush(dirname(file));
    return statSync(file).size;
  } catch (cause) {
    const reason = reasonOf(cause);
    // A whole sentence has its own advice.
    const nextStep = reason.endsWith(".") ? "" : ". Check that its folder exists, is yours to write to, and has room.";
    throw new TfaasError("UNAVAILABLE", `No backup was written to ${file}: ${reason}${nextStep}`, { cause });
  } finally {
    for (const ending of ["", "-wal", "-shm"]) rmSync(draft + ending, { force: true });
  }
}
