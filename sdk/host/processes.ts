import { readdirSync, readFileSync, statSync } from "node:fs";
import { reasonOf, systemCodeOf, TfaasError } from "../errors.js";

/** When a process started, in clock ticks since boot: with its id, a name never reused. `undefined` once it is dead. */
export function startTicksOf(pid: number): number | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch {
    return undefined;
  }
  // Field 2 is the program's name, which may hold spaces and brackets. These start at field 3, the state.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields[0] === "Z" || fields[0] === "X" ? undefined : Number(fields[22 - 3]);
}

/** Whether the process has this very file open. True also if its files may not be inspected. */
export function mayHoldFile(pid: number, path: string): boolean {
  const file = statSync(path, { bigint: true, throwIfNoEntry: false });
  if (file === undefined) return false;
  try {
    return readdirSync(`/proc/${pid}/fd`).some((fd) => {
      const open = statSync(`/proc/${pid}/fd/${fd}`, { bigint: true, throwIfNoEntry: false });
      return open?.dev === file.dev && open.ino === file.ino;
    });
  } catch (error) {
    return systemCodeOf(error) === "EACCES";
  }
}

/** Does nothing if the process has gone. */
export function signalHost(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (cause) {
    if (systemCodeOf(cause) === "ESRCH") return;
    const message = `Cannot signal process ${pid}: ${reasonOf(cause)}. Run this as the user who started the host.`;
    throw new TfaasError("UNAUTHORIZED", message, { cause });
  }
}
