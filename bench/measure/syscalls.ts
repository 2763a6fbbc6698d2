import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

/**
 * Starts to count a process's system calls, and gives the way to stop and get the count. That is NaN unless `perf` may
 * read tracepoints. strace would need no rights, but slows the process, which makes its batches larger.
 */
export async function countSyscalls(pid: number): Promise<() => Promise<number>> {
  // perf counts for as long as `cat` runs, which shows by its echo that it has begun.
  const perf = spawn("perf", ["stat", "-x,", "-e", "raw_syscalls:sys_enter", "-p", String(pid), "--", "cat"]);
  const output = text(perf.stderr);
  perf.stdin.on("error", () => undefined).write("\n");
  await Promise.race([once(perf.stdout, "data"), once(perf, "exit")]).catch(() => undefined);
  return async () => {
    perf.stdin.end();
    const count = Number(/^(\d+),.*raw_syscalls/m.exec(await output)?.[1]);
    if (Number.isNaN(count)) console.error("*** SKIPPED: system calls are not counted. That needs perf, as root. ***");
    return count;
  };
}
