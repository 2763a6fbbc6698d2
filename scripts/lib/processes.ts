import { spawn, type SpawnOptions } from "node:child_process";
import { basename } from "node:path";

type Options = Pick<SpawnOptions, "cwd" | "env" | "timeout">;

/** Announces a step. All progress goes to stderr, as the stdout of `npm pack` and `--json` is read by programs. */
export function progress(message: string): void {
  console.error(`> ${message}`);
}

/** Runs a program with its output shown as progress. Rejects unless it succeeds. */
export async function run(program: string, args: string[], options: Options = {}): Promise<void> {
  await finish(program, args, { ...options, stdio: ["ignore", 2, 2] });
}

/** Runs a program silently and gives its stdout. Rejects with all of its output unless it succeeds. */
export function capture(program: string, args: string[], options: Options = {}): Promise<string> {
  return finish(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
}

function finish(program: string, args: string[], options: SpawnOptions): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, options);
    let stdout = "";
    let stderr = "";
    child.stdout?.setEncoding("utf8").on("data", (text: string) => (stdout += text));
    child.stderr?.setEncoding("utf8").on("data", (text: string) => (stderr += text));
    child.on("error", (cause) => reject(new Error(`cannot run ${program}: ${cause.message}`, { cause })));
    child.on("close", (status, signal) => {
      if (status === 0) return resolve(stdout);
      const ending = signal ? `was ended by ${signal}` : `failed with status ${status}`;
      reject(new Error(`${basename(program)} ${ending}\n${stdout}${stderr}`.trimEnd()));
    });
  });
}
