import { mkdtempSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";

const pending: (() => void)[] = [];

process.once("exit", () => {
  for (const action of [...pending].reverse()) {
    try {
      action();
    } catch (error) {
      console.error(error);
    }
  }
});
// A signal's default action skips the exit handlers.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.once(signal, () => process.exit(128 + constants.signals[signal]));
}

/** Runs an action once: when the returned function is called, or else when this process ends, latest first. */
export function atExit(action: () => void): () => void {
  const once = () => {
    if (!pending.includes(once)) return;
    pending.splice(pending.indexOf(once), 1);
    action();
  };
  pending.push(once);
  return once;
}

/** Makes a folder that goes when this process ends. */
export function temporaryFolder(name: string): string {
  const folder = mkdtempSync(join(tmpdir(), `tfaas-${name}-`));
  atExit(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
