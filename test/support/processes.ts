import { execFileSync } from "node:child_process";
import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from "node:fs";
import { startTicksOf } from "../../sdk/host/processes.js";

const WINDOW_BYTES = 4 * 1024 * 1024;

export const isAlive = (pid: number): boolean => startTicksOf(pid) !== undefined;

/** The live processes whose working directory lies in `folder`, as a host's and its enclave's do. */
export function processesUnder(folder: string): number[] {
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => {
      try {
        return `${readlinkSync(`/proc/${pid}/cwd`)}/`.startsWith(`${folder}/`);
      } catch {
        return false;
      }
    });
}

/** User and system time, in ticks of 10 ms. */
export function cpuTicksOf(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return Number(fields[11]) + Number(fields[12]);
}

export function readsAndWritesOf(pid: number): number {
  const counts = readFileSync(`/proc/${pid}/io`, "utf8").matchAll(/^sysc[rw]: (\d+)$/gm);
  return [...counts].reduce((sum, [, count]) => sum + Number(count), 0);
}

export function residentMbOf(pid: number): number {
  return (Number(/^VmRSS:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024) / 1e6;
}

/** The most that any of these processes grows while `work` runs. */
export async function growthMbDuring(pids: number[], work: () => Promise<unknown>): Promise<number> {
  const before = pids.map(residentMbOf);
  let growth = 0;
  const sample = () => (growth = Math.max(growth, ...pids.map((pid, index) => residentMbOf(pid) - before[index])));
  const timer = setInterval(sample, 20);
  await work().finally(() => clearInterval(timer));
  return sample();
}

export interface Mapping {
  name: string;
  start: bigint;
  end: bigint;
}

/** Each readable mapping that holds anything. Shared ones count even if this process has not touched them. */
export function mappingsOf(pid: number): Mapping[] {
  const pattern = /^([0-9a-f]+)-([0-9a-f]+) (r...) \S+ \S+ \S+ *(.*)\n[^]*?^Rss: +(\d+)[^]*?^Swap: +(\d+)/gm;
  return [...readFileSync(`/proc/${pid}/smaps`, "utf8").matchAll(pattern)]
    .filter(([, , , rights, , resident, swapped]) => rights.endsWith("s") || resident !== "0" || swapped !== "0")
    .map(([, start, end, , name]) => ({ name, start: BigInt(`0x${start}`), end: BigInt(`0x${end}`) }))
    .filter(({ name }) => !name.startsWith("[v"));
}

/** The indexes of the `needles` that occur in these mappings of a process. */
export function searchMemory(pid: number, mappings: Mapping[], needles: Buffer[]): Set<number> {
  const found = new Set<number>();
  const window = Buffer.alloc(WINDOW_BYTES + Math.max(...needles.map((needle) => needle.length)));
  const memory = openSync(`/proc/${pid}/mem`, "r");
  try {
    for (const { start, end } of mappings) {
      for (let at = start; at < end; at += BigInt(WINDOW_BYTES)) {
        const bytes = window.subarray(0, readSync(memory, window, 0, Math.min(window.length, Number(end - at)), at));
        needles.forEach((needle, index) => bytes.includes(needle) && found.add(index));
      }
    }
  } finally {
    closeSync(memory);
  }
  return found;
}

/** Sets a soft limit of a running process, such as "fsize" or "nofile". */
export function setLimit(pid: number, name: string, value: number | "unlimited"): void {
  execFileSync("prlimit", ["--pid", String(pid), `--${name}=${value}:`]);
}
