import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { atExit, temporaryFolder } from "../../scripts/lib/clean-up.js";
import { installToolchain } from "../../scripts/toolchain/conda.js";
import { median } from "../measure/statistics.js";
import { tfaasDev, wranglerDev, wranglerVersion, type DevServer } from "../servers/dev-servers.js";
import type { Contender, Scenario } from "./scenario.js";

const HANDLER = "handler.ts";
const SAVES = 5;
// Each save meets an idle server, as a person's does.
const PAUSE_MS = 400;
const POLL_MS = 5;
const PATIENCE_MS = 60_000;

const metrics = {
  firstAnswerMs: { label: "command to first answer, ms", better: "lower" },
  reloadMs: { label: "save to new answer, ms", better: "lower" },
} as const;

const handlerOf = (version: number) => `export default {
  async fetch(request: Request): Promise<Response> {
    const { income } = (await request.json()) as { income: number };
    return Response.json({ version: ${version}, approved: income > 30_000 });
  },
};
`;

export const dev: Scenario<keyof typeof metrics> = {
  get description() {
    return `tfaas dev beside wrangler dev ${wranglerVersion()}, both on the toolchain's Node`;
  },
  metrics,
  async setUp() {
    // wrangler needs a newer one than tfaas does.
    const node = join(await installToolchain("build"), "bin/node");
    return [await contender(node, tfaasDev(HANDLER)), await contender(node, wranglerDev(HANDLER))];
  },
};

async function contender(node: string, server: DevServer): Promise<Contender<keyof typeof metrics>> {
  const [project, home] = [temporaryFolder(server.name), temporaryFolder("home")];
  writeFileSync(join(project, "package.json"), "{}");
  const save = (version: number) => writeFileSync(join(project, HANDLER), handlerOf(version));
  const env = { PATH: process.env["PATH"], HOME: home, TMPDIR: home, NO_COLOR: "1", ...server.env };

  const measure = async (saves = SAVES) => {
    save(0);
    await sleep(PAUSE_MS);
    const startMs = performance.now();
    const { url, stop } = await start(node, server.args, { cwd: project, env });
    await awaitVersion(url, 0);
    const firstAnswerMs = performance.now() - startMs;
    const reloadsMs: number[] = [];
    for (let version = 1; version <= saves; version++) {
      await sleep(PAUSE_MS);
      const savedMs = performance.now();
      save(version);
      await awaitVersion(url, version);
      reloadsMs.push(performance.now() - savedMs);
    }
    await stop();
    return { firstAnswerMs, reloadMs: median(reloadsMs) };
  };
  // Fills the disk's cache, and any of the command's own.
  await measure(1);
  return { name: server.name, isPeer: server.name !== "tfaas", measure };
}

async function start(node: string, args: string[], options: { cwd: string; env: NodeJS.ProcessEnv }) {
  // A group of its own, so that a signal reaches all of it, as Ctrl-C would.
  const child = spawn(node, args, { ...options, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "close");
  const interrupt = atExit(
    () => child.pid !== undefined && child.exitCode === null && process.kill(-child.pid, "SIGINT"),
  );
  let output = "";
  const url = await new Promise<string>((resolve, reject) => {
    const read = (chunk: Buffer) => {
      const found = /Ready on (http:\/\/127\.0\.0\.1:\d+)\s/.exec((output += chunk.toString()))?.[1];
      if (found !== undefined) resolve(found);
    };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", read);
    const fail = () => reject(new Error(`${args.join(" ")} did not get ready:\n${output}`));
    closed.then(fail, fail);
    setTimeout(fail, PATIENCE_MS).unref();
  });
  const stop = async () => {
    interrupt();
    await closed;
  };
  return { url, stop };
}

async function awaitVersion(url: string, version: number): Promise<void> {
  const wanted = JSON.stringify({ version, approved: true });
  const signal = AbortSignal.timeout(PATIENCE_MS);
  // wrangler may drop a request while it reloads.
  const ask = async () => (await fetch(url, { method: "POST", body: '{"income":52000}', signal })).text();
  while ((await ask().catch(() => undefined)) !== wanted) await sleep(POLL_MS, undefined, { signal });
}
