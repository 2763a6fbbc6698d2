// State against an operator who reads it, rolls it back, or ends the enclave that has it.
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { useProxy } from "./support/envelopes.js";
import { failureOf } from "./support/failure.js";
import { useHost } from "./support/host.js";
import { isAlive } from "./support/processes.js";
import { runnerOf, runnerSource } from "./support/state.js";
import { until } from "./support/until.js";

const host = useHost({
  "run.js": runnerSource(),
  "outer.js": runnerSource({ calls: ["run"] }),
  "gated.js": `export default async function* (gate, { kv }) {
    yield await kv.increment("n");
    for await (const _ of gate) yield [await kv.get("n"), await kv.increment("n")];
  }`,
});
const sealing = useProxy(host);
const run = runnerOf(() => host.client, "run");

it("keeps each acknowledged write when the enclave is killed, and no key or value in the clear", async () => {
  await run(`await kv.set("key-canary", "value-canary"); await kv.set("long", "long-canary".repeat(100))`);
  const sums = await Promise.all(Array.from({ length: 50 }, () => run(`return kv.increment("killed")`)));
  const { enclave } = host.status.pids;
  process.kill(enclave, "SIGKILL");
  await until(() => host.status.pids.enclave !== enclave);
  expect(await host.client.kv("run").get("killed")).toBe(sums.length);

  const { dataDir } = host.sandbox;
  const files = readdirSync(dataDir).filter((name) => name.startsWith("store.") || name === "host.log");
  expect(files).toContain("store.sqlite");
  for (const name of files) expect(readFileSync(join(dataDir, name)).includes("-canary")).toBe(false);
});

it("is one state for an enclave that drains and its successor", async () => {
  const gate = new PassThrough({ objectMode: true });
  const values = host.client.stream("gated", gate);
  expect((await values.next()).value).toBe(1);
  const { enclave } = host.status.pids;
  await host.replaceEnclave();
  const kv = (await host.connect()).kv("gated");
  expect(await kv.increment("n")).toBe(2);
  gate.write(0);
  expect((await values.next()).value).toEqual([2, 3]);
  expect(await kv.get("n")).toBe(3);
  gate.end(0);
  expect((await values.next()).value).toEqual([3, 4]);
  await values.next();
  await until(() => !isAlive(enclave));
  expect(await kv.get("n")).toBe(4);
});

async function writeByEnvelope(): Promise<void> {
  const client = await sealing.connect();
  await client.call("run", `await kv.set("k", "new")`);
  await client.close();
}

it.each([
  ["a call", () => run(`await kv.set("k", "new")`)],
  ["a chain", () => host.client.call("outer", `await ctx.call("run", 'await kv.set("k", "new")')`)],
  ["an envelope", writeByEnvelope],
])("catches the rollback of a write that was made by %s, until the owner accepts it", async (_, write) => {
  const { dataDir, root } = host.sandbox;
  const backup = join(root, "backup");
  await run(`await kv.set("k", "old")`);
  await host.stop();
  cpSync(dataDir, backup, { recursive: true });
  await host.start();
  await write();
  await host.stop();
  await host.client.close();
  rmSync(dataDir, { recursive: true });
  cpSync(backup, dataDir, { recursive: true });
  rmSync(backup, { recursive: true });
  await host.start();

  expect(await failureOf(host.connect())).toMatchObject({
    code: "INTEGRITY",
    message: expect.stringMatching(/\/run: .*state was rolled back.*--accept-rollback/),
  });
  expect(await host.sandbox.tfaas(["lock", "--accept-rollback"])).toMatchObject({ status: 0 });
  host.client = await host.connect();
  expect(await run(`return kv.get("k")`)).toBe("old");
});
