import { spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";

/** Does some work as the only holder of a lock. The kernel frees the lock however this process ends. */
export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  mkdirSync(dirname(path), { recursive: true });
  const holder = spawn("python3", [join(__dirname, "hold_lock.py"), path], { stdio: ["pipe", "pipe", "inherit"] });
  await new Promise((resolve, reject) => {
    holder.stdout.once("data", resolve);
    holder.once("error", (cause) => reject(new Error("cannot run python3. Install Python 3.10 or later.", { cause })));
    holder.once("exit", () => reject(new Error(`cannot lock ${path}. The cause is above.`)));
  });
  try {
    return await work();
  } finally {
    holder.stdin.end();
  }
}
