import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { packageRoot } from "../../shared/package-root.js";
import { isAlive, processesUnder } from "./processes.js";
import { until } from "./until.js";

export const COMMAND = join(packageRoot, "dist", "cli", "main.js");

export interface RunOptions {
  env?: Record<string, string>;
  stdin?: string | Uint8Array;
}

export interface Outcome {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** A user's project and TFAAS_HOME, in a temporary folder. The SDK in this process uses the same home. */
export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "tfaas-test-")));
  readonly dir = join(this.root, "project");
  readonly home = join(this.root, "home");
  readonly dataDir = join(this.dir, ".tfaas");

  constructor() {
    mkdirSync(this.dir);
    for (const name of Object.keys(process.env)) {
      if (name.startsWith("TFAAS_") && !/^TFAAS_(MODE|ENGINE)$/.test(name)) delete process.env[name];
    }
    // Jest sets it for its workers, when it has a terminal itself.
    delete process.env["FORCE_COLOR"];
    process.env["TFAAS_HOME"] = this.home;
  }

  write(name: string, contents: string | Uint8Array): string {
    const path = join(this.dir, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents);
    return path;
  }

  spawn(program: string, args: string[], { env, stdin }: RunOptions = {}): ChildProcessWithoutNullStreams {
    const child = spawn(program, args, { cwd: this.dir, env: { ...process.env, TFAAS_HOME: this.home, ...env } });
    // The program may exit without reading it.
    child.stdin.on("error", () => undefined).end(stdin);
    return child;
  }

  run(program: string, args: string[], options?: RunOptions): Promise<Outcome> {
    return outcomeOf(this.spawn(program, args, options));
  }

  tfaas(args: string[], options?: RunOptions): Promise<Outcome> {
    return this.run(process.execPath, [COMMAND, ...args], options);
  }

  /** All that the command prints on a terminal comes as `stdout`. */
  onTerminal(args: string[], options?: RunOptions): Promise<Outcome> {
    const withTerminal = "import pty, sys; pty.spawn(sys.argv[1:])";
    return this.run("python3", ["-c", withTerminal, process.execPath, COMMAND, ...args], options);
  }

  /** Runs the command with --json, and gives the fields of what it printed beside its outcome. */
  async json(args: string[], options?: RunOptions) {
    const outcome = await this.tfaas([...args, "--json"], options);
    return { ...outcome, value: JSON.parse(outcome.stdout) };
  }

  /** Ends every process that was started in this folder, and removes it. */
  async dispose(): Promise<void> {
    await until(() => {
      const pids = processesUnder(this.root);
      for (const pid of pids) if (isAlive(pid)) killIfThere(pid);
      return pids.length === 0;
    });
    rmSync(this.root, { recursive: true, force: true });
  }
}

export function outcomeOf(child: ChildProcessWithoutNullStreams): Promise<Outcome> {
  const outcome = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text: string) => (outcome.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text: string) => (outcome.stderr += text));
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (status) => resolve({ status, ...outcome }));
  });
}

function killIfThere(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It ended by itself in the meantime.
  }
}
