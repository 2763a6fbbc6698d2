import { readdirSync, readFileSync, writeFileSync } from "node:fs";

// USER_HZ, which is fixed on Linux x64.
const ticksPerSecond = 100;

/** The user and system time that these processes have used, over all their threads. */
export function cpuSeconds(pids: readonly number[]): number {
  return sum(pids, (pid) => {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The second field is the program's name, which may hold spaces; utime and stime are the 14th and 15th.
    const [user, system] = stat
      .slice(stat.lastIndexOf(")") + 2)
      .split(" ")
      .slice(11, 13);
    return (Number(user) + Number(system)) / ticksPerSecond;
  });
}

/** The same, far finer than a tick, but only of the threads that are alive. */
export function liveThreadsCpuNs(pids: readonly number[]): number {
  const threadsOf = (pid: number) => readdirSync(`/proc/${pid}/task`).map(Number);
  return sum(pids, (pid) =>
    sum(threadsOf(pid), (thread) => parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"))),
  );
}

/** The proportional set size of these processes, which counts a shared page once among its sharers. */
export function pssBytes(pids: readonly number[]): number {
  return rollupBytes(pids, "Pss");
}

/** The memory that these processes read or write while `work` runs. On hardware, it would have to be in the EPC. */
export async function touchedBytes(pids: readonly number[], work: () => Promise<unknown>): Promise<number> {
  for (const pid of pids) writeFileSync(`/proc/${pid}/clear_refs`, "1");
  await work();
  return rollupBytes(pids, "Referenced");
}

function rollupBytes(pids: readonly number[], field: string): number {
  const pattern = new RegExp(`^${field}: +(\\d+) kB`, "m");
  return sum(pids, (pid) => Number(pattern.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1]) * 1024);
}

/** The sum of the most that each of these processes has ever had resident. */
export function peakBytes(pids: readonly number[]): number {
  return sum(
    pids,
    (pid) => Number(/^VmHWM:\s+(\d+) kB/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024,
  );
}

function sum(pids: readonly number[], read: (pid: number) => number): number {
  return pids.reduce((total, pid) => total + read(pid), 0);
}
