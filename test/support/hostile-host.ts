import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import type { Engine } from "../../sdk/host/engine.js";
import { LEAN_PROGRAMS } from "../../sdk/host/lean-programs.js";
import { nativeProgram } from "../../sdk/host/programs.js";
import { packageRoot } from "../../shared/package-root.js";
import { until } from "./until.js";

/** Drives the program in test/hostile-host/. */
export class HostileHost {
  readonly #dataDir: string;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #closed: Promise<unknown[]>;
  readonly lines: string[] = [];
  /** The enclave's too. */
  stderr = "";

  constructor(dataDir: string, seed: number, engine: Engine = "v8") {
    this.#dataDir = dataDir;
    mkdirSync(dataDir);
    const program = join(packageRoot, "build", "native", "bin", "tfaas-hostile-host");
    if (!existsSync(program)) throw new Error(`${program} is missing. "npm test" builds it.`);
    let enclave = nativeProgram(engine === "lean" ? "tfaas-lean-enclave" : "tfaas-enclave");
    if (engine === "lean" && process.env["TFAAS_LEAN_MODE"] === "simulation")
      enclave = join(dirname(enclave), LEAN_PROGRAMS.simulation.loader);
    this.#child = spawn(program, [enclave, dataDir, String(seed)], { cwd: dataDir });
    this.#closed = once(this.#child, "close");
    this.#child.stdin.on("error", () => undefined);
    this.#child.stderr.setEncoding("latin1").on("data", (text: string) => (this.stderr += text));
    createInterface(this.#child.stdout).on("line", (line) => this.lines.push(line));
  }

  /** The rest of each line so far that begins with this word. */
  said(word: string): string[] {
    return this.lines.filter((line) => line.split(" ")[0] === word).map((line) => line.slice(word.length + 1));
  }

  get isRunning(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  async address(): Promise<string> {
    return `127.0.0.1:${await until(() => this.said("port")[0])}`;
  }

  attack(): void {
    this.#child.stdin.write("a");
  }

  async turnHonest(): Promise<void> {
    this.#child.stdin.write("h");
    await until(() => this.said("honest").length > 0);
  }

  async skipMinutes(count: number): Promise<void> {
    const total = this.said("minute").length + count;
    this.#child.stdin.write("m".repeat(count));
    await until(() => this.said("minute").length === total);
  }

  /** Gives all that it saw of the enclave. */
  async stop(): Promise<Buffer> {
    this.#child.stdin.end();
    const [status] = await this.#closed;
    if (status !== 0) throw new Error(`The hostile host failed: ${this.stderr}`);
    return Buffer.concat([readFileSync(join(this.#dataDir, "seen.bin")), Buffer.from(this.stderr, "latin1")]);
  }
}
