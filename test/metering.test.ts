// What the enclave meters for a call. Each test books its calls under tags of its own.
import { readdirSync, readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { LOOPBACK_RANGES } from "../sdk/host/listen.js";
import { failureOf } from "./support/failure.js";
import { useHost } from "./support/host.js";
import { upstream } from "./support/upstream.js";
import { rowTagged, usageOf } from "./support/usage.js";

const worker = (config: object) => `
  export const config = ${JSON.stringify(config)};
  const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const work = (rounds = 0) => { for (let i = 0; i < rounds; i++) globalThis.sink = fibonacci(30); };
  export default async function ({ tag, rounds, later, ms, holdMb, url, body, chunks, hop, spins }, ctx) {
    ctx.tag(tag);
    const held = holdMb && new Uint8Array(holdMb * 2 ** 20).fill(1);
    work(rounds);
    if (ms) await sleep(ms);
    if (later) ctx.waitUntil(sleep(20).then(() => work(later)));
    if (spins) await sleep(1).then(() => work(Infinity));
    if (url) await (await fetch(url, { method: "POST", body })).arrayBuffer();
    if (hop) await ctx.call("worker", hop);
    if (chunks) return (async function* () { for (const size of chunks) yield new Uint8Array(size); })();
    return held ? held.length : "é";
  }`;

const host = useHost(
  { "worker.ts": worker({ calls: ["worker"] }), "brief.ts": worker({ cpuMs: 100 }) },
  { allowEgress: LOOPBACK_RANGES },
);
const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));
// There, a thread's clock also runs while it waits for a core, which other tests make it do.
const itWithCpuClock = process.env["TFAAS_MODE"] === "gramine" ? it.skip : it;

function enclaveCpuMs(): number[] {
  const tasks = `/proc/${host.status.pids.enclave}/task`;
  const nsOf = (task: string) => parseInt(readFileSync(`${tasks}/${task}/schedstat`, "utf8"));
  return readdirSync(tasks).map((task) => nsOf(task) / 1e6);
}

describe("compute", () => {
  itWithCpuClock("is within 5% of the CPU time of the thread that ran it, for little work and for much", async () => {
    await host.client.call("worker", { tag: "warm", rounds: 3 });
    const threadMs: Record<string, number> = {};
    for (const rounds of [10, 20, 60]) {
      const before = enclaveCpuMs();
      await host.client.call("worker", { tag: `${rounds} rounds`, rounds });
      threadMs[`${rounds} rounds`] = Math.max(...enclaveCpuMs().map((ms, thread) => ms - (before[thread] ?? 0)));
    }
    const usage = await usageOf(host);
    for (const [tag, ms] of Object.entries(threadMs)) {
      expect(Math.abs(rowTagged(usage, tag).computeMs / ms - 1)).toBeLessThan(0.05);
    }
  });

  itWithCpuClock("leaves out waiting, and so does the memory-time integral", async () => {
    await host.client.call("worker", { tag: "warm", ms: 1 });
    await host.client.call("worker", { tag: "asleep", ms: 600 });
    const { computeMs, memoryMbSeconds, peakMemoryBytes } = rowTagged(await usageOf(host), "asleep");
    expect(computeMs).toBeGreaterThan(0);
    expect(computeMs).toBeLessThan(30);
    expect(memoryMbSeconds).toBeLessThanOrEqual(((peakMemoryBytes / 2 ** 20) * computeMs) / 1000 + 1e-6);
  });

  it("includes what runs in waitUntil, and a callee's goes to the callee", async () => {
    await host.client.call("worker", { tag: "lingering", later: 3 });
    await host.client.call("worker", { tag: "outer", ms: 100, hop: { tag: "inner", rounds: 3 } });
    const usage = await usageOf(host);
    expect(rowTagged(usage, "lingering")).toMatchObject({ calls: 1 });
    expect(rowTagged(usage, "lingering").computeMs).toBeGreaterThan(3);
    expect(rowTagged(usage, "inner")).toMatchObject({ calls: 1, bytesIn: 0, bytesOut: 0 });
    expect(rowTagged(usage, "inner").computeMs).toBeGreaterThan(3);
  });

  it("is never more than cpuMs, however long the call takes to stop", async () => {
    const failure = await failureOf(host.client.call("brief", { tag: "endless", spins: true }));
    expect(failure.code).toBe("CPU_LIMIT");
    expect(rowTagged(await usageOf(host), "endless")).toMatchObject({ calls: 1, computeMs: 100 });
  });
});

it("meters peak memory, and integrates memory over compute", async () => {
  await host.client.call("worker", { tag: "heavy", holdMb: 40, rounds: 20 });
  const { peakMemoryBytes, memoryMbSeconds, computeMs } = rowTagged(await usageOf(host), "heavy");
  expect(peakMemoryBytes / 2 ** 20).toBeGreaterThan(40);
  expect(peakMemoryBytes / 2 ** 20).toBeLessThan(50);
  expect(memoryMbSeconds / (computeMs / 1000)).toBeGreaterThan(30);
  expect(memoryMbSeconds / (computeMs / 1000)).toBeLessThan(50);
});

describe("network bytes", () => {
  it("are exactly those of the input and the output, whole or streamed", async () => {
    const whole = { tag: "whole", body: "ü".repeat(70_000) };
    const streamed = { tag: "streamed", chunks: [1, 300_000, 5] };
    for (const input of [whole, whole, streamed]) await host.client.call("worker", input);
    const usage = await usageOf(host);
    expect(rowTagged(usage, "whole")).toMatchObject({
      calls: 2,
      bytesIn: 2 * bytesOf(whole),
      bytesOut: 2 * bytesOf("é"),
    });
    expect(rowTagged(usage, "streamed")).toMatchObject({ bytesIn: bytesOf(streamed), bytesOut: 300_006 });
  });

  it("include each byte that a fetch's server read or wrote", async () => {
    const sockets = new Set<Socket>();
    const server = await upstream((request, response) => {
      sockets.add(request.socket);
      request.resume().on("end", () => response.write("x".repeat(500_000), () => response.end("y")));
    });
    try {
      await host.deploy({ "fetcher.ts": worker({ egress: [server.rule] }) });
      const input = { tag: "fetching", url: server.origin, body: "z".repeat(1234) };
      await host.client.call("fetcher", input);
      const [{ bytesRead, bytesWritten }] = [...sockets] as [Socket];
      expect(rowTagged(await usageOf(host), "fetching")).toMatchObject({
        bytesIn: bytesOf(input) + bytesWritten,
        bytesOut: bytesOf("é") + bytesRead,
      });
    } finally {
      await server.close();
    }
  });
});

describe("ctx.tag", () => {
  it.each([[""], ["é".repeat(65)], [7]])("refuses %j", async (tag) => {
    expect((await failureOf(host.client.call("worker", { tag }))).message).toMatch(/1 to 128 bytes|takes a string/);
  });
});
