// One reader's way through one page, in a project of its own.
import { spawn } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { bundle } from "../../bundler/index.js";
import { LOOPBACK_RANGES, startHost } from "../../sdk/host/start.js";
import { connect } from "../../sdk/index.js";
import { packageRoot } from "../../shared/package-root.js";
import { checkCommandLines } from "../support/command-lines.js";
import { COMMAND, Sandbox } from "../support/sandbox.js";
import { until } from "../support/until.js";
import { kindOf, patternOf } from "./marks.js";
import type { Block, Page } from "./pages.js";
import { StandIns } from "./stand-ins.js";

// The real npx spends longer finding a program than most take to run. The packages are installed already.
const SHIMS = {
  npx: 'exec "$@"',
  npm: '[ "$1" = install ] || PATH=${PATH#*tools:} exec npm "$@"',
};

export class Sitting {
  readonly #sandbox = new Sandbox();
  readonly #standIns = new StandIns(this.#sandbox);
  #env: Record<string, string>;
  #last = { printed: "", isOver: true };

  /** Throws at the first block that does not do what the page says. */
  async follow({ path, blocks }: Page): Promise<void> {
    const variables = await this.#standIns.provide(blocks.map(({ code }) => code).join());
    const PATH = `${this.#install()}:${process.env.PATH}:${join(packageRoot, "node_modules", ".bin")}`;
    this.#env = { ...process.env, ...variables, PATH, PWD: this.#sandbox.dir, no_proxy: "*" };
    for (const block of blocks) {
      await this.#take(block).catch((error) => {
        throw new Error(`${path}:${block.line}: ${error.message}`);
      });
    }
  }

  end(): Promise<void> {
    return this.#sandbox.dispose();
  }

  /** Gives the project tfaas and the clone's packages, and gives the folder of its programs. */
  #install(): string {
    const { root, dir } = this.#sandbox;
    const tools = join(root, "tools");
    for (const folder of [tools, join(dir, "node_modules")]) mkdirSync(folder);
    symlinkSync(join(packageRoot, "node_modules"), join(root, "node_modules"));
    symlinkSync(packageRoot, join(dir, "node_modules", "tfaas"));
    symlinkSync(COMMAND, join(tools, "tfaas"));
    for (const [name, script] of Object.entries(SHIMS)) {
      writeFileSync(join(tools, name), `#!/bin/sh\n${script}\n`);
      chmodSync(join(tools, name), 0o755);
    }
    return tools;
  }

  async #take(block: Block): Promise<void> {
    const { marks, language } = block;
    const kind = kindOf(block);
    if (kind === "figure") return;
    if (kind === "parse") return checkCommandLines(block.code, this.#sandbox.dir);
    const code = await this.#standIns.apply(block.code, marks.machine);
    if (kind === "output") return this.#expectPrinted(patternOf(code));
    if (kind === "run") return this.#run(language === "sh" ? code : await this.#asCommand(code), marks);
    const file = join(this.#env.PWD, marks[kind]);
    mkdirSync(join(file, ".."), { recursive: true });
    writeFileSync(file, code);
    if (kind === "deploy") await this.#deployAndCall(file, marks);
  }

  // In this process, where webpack is loaded already.
  async #deployAndCall(file: string, { input, output }: Block["marks"]): Promise<void> {
    const built = await bundle(file);
    expect(built.warnings).toEqual([]);
    const { status } = await startHost({ dataDir: join(this.#env.PWD, ".tfaas"), allowEgress: LOOPBACK_RANGES });
    const client = await connect({ host: status.address, lock: false });
    try {
      await client.deploy([built]);
      const answer = await client.call(built.name, input === undefined ? undefined : JSON.parse(input));
      if (output !== undefined) expect(answer).toEqual(JSON.parse(output));
    } finally {
      await client.close();
    }
  }

  async #asCommand(contents: string): Promise<string> {
    const stdin = { contents, loader: "ts", resolveDir: this.#env.PWD } as const;
    const outfile = join(this.#env.PWD, "sample.mjs");
    await build({ stdin, outfile, bundle: true, packages: "external", platform: "node", format: "esm" });
    return "node sample.mjs";
  }

  async #run(script: string, marks: Block["marks"]): Promise<void> {
    const saved = join(this.#sandbox.root, "variables");
    const whole = `exec 2>&1; set -aeo pipefail\n${script}\nenv -0 > ${saved}`;
    const shell = spawn("bash", ["--norc", "-c", whole], {
      cwd: this.#env.PWD,
      env: this.#env,
      stdio: ["ignore", "pipe"],
    });
    const run = (this.#last = { printed: "", isOver: false });
    shell.stdout.setEncoding("utf8").on("data", (text) => (run.printed += text));
    shell.on("close", () => (run.isOver = true));
    if ("until" in marks) return this.#expectPrinted(patternOf(`…${marks.until}…`));
    await new Promise((resolve) => shell.on("close", resolve));
    if ((shell.exitCode !== 0) !== "fails" in marks) throw new Error(`exited with ${shell.exitCode}:\n${run.printed}`);
    if (shell.exitCode !== 0) return;
    const variables = readFileSync(saved, "utf8").matchAll(/([^=]+)=([^\0]*)\0/g);
    this.#env = Object.fromEntries([...variables].map(([, name, value]) => [name, value]));
  }

  async #expectPrinted(pattern: RegExp): Promise<void> {
    const run = this.#last;
    await until(() => run.isOver || pattern.test(run.printed)).catch(() => undefined);
    if (!pattern.test(run.printed)) throw new Error(`the last run printed something else:\n${run.printed}`);
  }
}
