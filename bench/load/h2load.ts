import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../../scripts/lib/clean-up.js";
import { capture } from "../../scripts/lib/processes.js";
import type { Server } from "../servers/server.js";
import { h2loadProgram } from "./h2load-program.js";
import { HttpsCaller } from "./https-caller.js";
import type { Load, LoadResult } from "./load.js";

// The only one offered, so that all servers do the same cryptography.
const cipher = "TLS_AES_128_GCM_SHA256";
const graceMs = 60_000;
// Enough for a JIT to settle.
const firstRunCalls = 20_000;
// With fewer, the handshakes would show in the CPU time and in the p99, and most for the slowest server.
const leastCallsPerConnection = 250;

/** Gives a function that applies a load over HTTPS/1.1 with keep-alive. */
export function h2loadDriver(server: Server, load: Load): () => Promise<LoadResult> {
  // h2load's own --duration can hang as it ends, so each run takes a count, from the speed of the run before.
  let calls = firstRunCalls;
  return async () => {
    const result = await runH2load(server, load, Math.max(calls, leastCallsPerConnection * load.concurrency));
    calls = Math.ceil((result.latenciesUs.length / result.seconds) * (load.durationMs / 1000));
    return result;
  };
}

async function runH2load({ urls: [url = ""], ca }: Server, load: Load, calls: number): Promise<LoadResult> {
  const { path, env } = await h2loadProgram();
  const cwd = temporaryFolder("h2load");
  writeFileSync(join(cwd, "input.json"), JSON.stringify(load.input));
  const args = [
    ...["--h1", `--clients=${load.concurrency}`, `--requests=${calls}`, `--tls13-ciphers=${cipher}`],
    ...["--data=input.json", "--header=content-type: application/json", "--log-file=requests.tsv", url],
  ];
  const summary = await capture(path, args, { cwd, env, timeout: load.durationMs + graceMs });
  const requests = readFileSync(join(cwd, "requests.tsv"), "utf8").match(/.+/g) ?? [];
  rmSync(cwd, { recursive: true });

  const problem = findProblem(summary, requests, calls, JSON.stringify(load.output));
  if (problem) throw new Error(`${url} ${problem}\n${summary}`);
  // h2load counts the bytes of each answer but cannot compare them, so one more is read in full.
  const caller = new HttpsCaller(ca);
  await caller.expect(url, load.input, load.output).finally(() => caller.close());

  const perSecond = Number(/^finished in .*, ([\d.]+) req\/s/m.exec(summary)?.[1]);
  return { latenciesUs: requests.map((line) => Number(line.split("\t")[2])), seconds: calls / perSecond };
}

/** Judges a run by h2load's summary and its log, whose lines hold start time, status and microseconds. */
function findProblem(summary: string, requests: string[], calls: number, body: string): string | undefined {
  const answered = requests.filter((line) => line.split("\t")[1] === "200").length;
  if (answered !== calls) return `answered ${answered} of ${calls} requests with status 200`;
  if (!summary.includes(`Cipher: ${cipher}`)) return `did not use ${cipher}`;
  if (!summary.includes(`(${calls * Buffer.byteLength(body)}) data`)) return "gave answers of the wrong length";
  return undefined;
}
