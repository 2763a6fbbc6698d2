// Hosts on a shared store: naming it, backups, restores and upgrades.
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseAddress } from "../sdk/channel/address.js";
import { initRealm } from "../sdk/host/init.js";
import { joinRealm } from "../sdk/host/join.js";
import { restoreHost, upgradeHost } from "../sdk/host/move.js";
import { startHost } from "../sdk/host/start.js";
import { hostStatus } from "../sdk/host/status.js";
import type { Council } from "../sdk/protocol/council.js";
import { failureOf } from "./support/failure.js";
import { ANY_PORT, ECHO, renamed, TestHost } from "./support/host.js";
import { isAlive, processesUnder } from "./support/processes.js";
import { installRelease, makeTestCouncil } from "./support/realms.js";
import { outcomeOf, COMMAND, Sandbox } from "./support/sandbox.js";
import { until } from "./support/until.js";
import { startCluster } from "./support/valkey-groups.js";
import { ACL, Valkey } from "./support/valkey.js";

// Each test starts several enclaves, which takes seconds each under Gramine.
jest.setTimeout(240_000);

const PASSWORD = "hunter2";
const TALLY = `export default (by: number, ctx) => ctx.kv.increment("tally", by);`;
const host = new TestHost();
let valkey: Valkey;
let dataDir: string;

beforeEach(async () => {
  ({ dataDir } = host.sandbox = new Sandbox());
  valkey = await Valkey.start(inRoot("valkey"), { password: PASSWORD });
});
afterEach(() => host.tearDown());

const inRoot = (name: string) => join(host.sandbox.root, name);
const tfaas = (...args: string[]) => host.sandbox.json(["host", ...args]);
const namesOn = async (address: string) =>
  (await (await host.connect({ host: address })).list()).map(({ name }) => name);

async function startOn(store: string, council?: Council): Promise<void> {
  if (council) await initRealm({ dataDir, council, store });
  await startHost({ dataDir, store });
  host.client = await host.connect();
  await host.deploy({ "echo.ts": ECHO });
}

async function startSecond(name: string, council?: Council): Promise<string> {
  await joinRealm(parseAddress(host.status.address), { dataDir: inRoot(name), council, store: valkey.url });
  await startHost({ dataDir: inRoot(name) });
  return inRoot(name);
}

it("remembers its store, warns of its settings, and shows its password nowhere", async () => {
  await valkey.send("CONFIG", "SET", "appendfsync", "everysec");
  const command = host.sandbox.spawn(process.execPath, [
    COMMAND,
    "host",
    "start",
    "--foreground",
    "--store",
    valkey.url,
  ]);
  const ending = outcomeOf(command);
  await until(() => hostStatus(dataDir));
  const shown = processesUnder(host.sandbox.dir).map((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8"));
  expect(shown.join()).toContain("tfaas-host");
  const status = await tfaas("status");
  expect(status.value).toMatchObject({ store: `redis://${valkey.address}`, warnings: [expect.any(String)] });
  expect(status.stderr).toContain("Set `appendfsync always`");
  host.client = await host.connect();
  await host.deploy({ "echo.ts": ECHO });
  await host.stop();

  await valkey.restart();
  expect((await tfaas("start")).value).not.toHaveProperty("warnings");
  expect(await (await host.connect()).call("echo", 1)).toBe(1);
  expect(existsSync(join(dataDir, "store.sqlite"))).toBe(false);
  expect(statSync(join(dataDir, "store.location")).mode & 0o077).toBe(0);
  const files = ["host.log", "host.json"].map((name) => readFileSync(join(dataDir, name), "utf8"));
  expect(JSON.stringify([shown, status, await ending, files])).not.toContain(PASSWORD);
});

it("is not ready while its store is down, and serves again when that is back", async () => {
  const options = { dataDir, store: `${valkey.url}?timeoutMs=1000`, metrics: ANY_PORT };
  // On a busy machine, so short a timeout may also pass by itself.
  const { status } = await until(() => startHost(options).catch(() => undefined));
  const readiness = async () => (await fetch(`http://${status.metrics}/readyz`)).status;
  await valkey.stop();
  await until(async () => (await readiness()) === 503);
  expect(host.status.warnings).toEqual([expect.stringContaining("ECONNREFUSED")]);
  await valkey.resume();
  await until(async () => (await readiness()) === 200);
  expect(await until(() => namesOn(status.address).catch(() => undefined))).toEqual([]);
  expect(host.status.pids).toEqual(status.pids);
});

it("is not ready while the server of a cluster that has the registry is down", async () => {
  const { url, servers } = await startCluster(inRoot("cluster"));
  for (const server of servers) await server.send("CONFIG", "SET", "cluster-require-full-coverage", "no");
  const options = { dataDir, store: `${url}?timeoutMs=1000`, metrics: ANY_PORT };
  const { status } = await until(() => startHost(options).catch(() => undefined));
  const readiness = async () => (await fetch(`http://${status.metrics}/readyz`)).status;
  const holderOf = async (pattern: string) =>
    servers[(await Promise.all(servers.map((server) => server.text("KEYS", pattern)))).findIndex(Boolean)];
  const holder = await holderOf("*{main}");
  expect(holder.port).not.toBe((await holderOf("*{index}")).port);
  await holder.stop();
  await until(async () => (await readiness()) === 503);
  await until(() => host.status.warnings.join().includes(holder.address));
  await holder.resume();
  await until(async () => (await readiness()) === 200);
});

it("takes a new URL for the same records, and no other", async () => {
  await startOn(valkey.url);
  expect((await tfaas("start", "--store", `${valkey.url}/1`)).value.error.message).toContain("already running");
  await host.stop();
  const refusalOf = async (store: string, folder = dataDir) =>
    (await failureOf(startHost({ dataDir: folder, store }))).message;
  expect(await refusalOf(`${valkey.url}/1`)).toContain("does not hold this folder's realm");
  expect(await refusalOf("sqlite")).toContain('"tfaas host restore" with --store');
  expect(await refusalOf(valkey.url, inRoot("other"))).toContain("Join that with --join");
  expect(existsSync(inRoot("other/store.location"))).toBe(false);
  expect(await refusalOf(`rediss://${valkey.address}?ca=missing.pem`)).toContain("cannot read PEM certificates");
  expect((await tfaas("backup", "after-refusals.backup")).status).toBe(0);

  await valkey.send("ACL", "SETUSER", "node", "on", ">another", ...ACL.split(" "));
  await host.sandbox.tfaas(["host", "start"], { env: { TFAAS_STORE: `redis://node:another@${valkey.address}` } });
  expect(await valkey.text("CLIENT", "LIST")).toContain("user=node");
  expect((await tfaas("backup", "as-node.backup")).status).toBe(0);
  await restoreHost(dataDir, join(host.sandbox.dir, "as-node.backup"));
  expect(await valkey.send("ACL", "LOG")).toEqual([]);
  expect(await namesOn(host.status.address)).toEqual(["echo"]);
});

it("moves a realm from SQLite to a cluster and back, by a backup of one instant that fails no write", async () => {
  const [cluster] = await Promise.all([startCluster(inRoot("cluster")), startOn("sqlite")]);
  await tfaas("backup", "first.backup");
  expect(await tfaas("restore", "first.backup", "--yes", "--store", cluster.url)).toMatchObject({ status: 0 });
  expect(host.status.store).toBe(cluster.url);

  const built = await host.build("tally.ts", TALLY);
  const client = await host.connect();
  const names = ["a", "b", "c", "d", "e", "f"];
  await client.deploy(names.map((name) => renamed(built, name)));
  // At any instant, each tally is that of the one before it, or one less.
  const raiseInTurn = async () => {
    for (const name of names) await client.call(name, 1);
  };
  await raiseInTurn();
  let isOver = false;
  const backup = tfaas("backup", "busy.backup").finally(() => (isOver = true));
  while (!isOver) await raiseInTurn();
  expect(await backup).toMatchObject({ status: 0 });
  for (const server of cluster.servers) expect(await server.send("KEYS", "*backup*")).toEqual([]);

  await host.stop();
  await Promise.all(cluster.servers.map((server) => server.stop()));
  await restoreHost(dataDir, join(host.sandbox.dir, "busy.backup"), { store: "sqlite" });
  await host.start();
  expect(host.status.store).toBe("sqlite");
  await host.sandbox.tfaas(["lock", "--accept-rollback"]);
  const restored = await host.connect();
  const tallies = (await Promise.all(names.map((name) => restored.call(name, 0)))) as number[];
  expect(tallies).toEqual(tallies.toSorted((a, b) => b - a));
  expect(tallies.at(-1)).toBeGreaterThanOrEqual(Math.max(1, tallies[0] - 1));
});

it("mends a store that has lost everything, for all of its nodes", async () => {
  await startOn(valkey.url);
  const second = await startSecond("second");
  await tfaas("backup", "now.backup");
  const { enclave } = hostStatus(second).pids;
  await valkey.send("FLUSHALL");
  await until(() => hostStatus(second).warnings.join().includes("has lost this realm's records"));
  expect(await failureOf(host.deploy({ "lost.ts": ECHO }))).toMatchObject({
    code: expect.stringMatching(/INTEGRITY|UNAVAILABLE/),
  });

  await restoreHost(dataDir, join(host.sandbox.dir, "now.backup"));
  await until(() => hostStatus(second).pids.enclave !== enclave && hostStatus(second).warnings.length === 0);
  host.client = await host.connect({ host: hostStatus(second).address });
  await host.deploy({ "later.ts": ECHO });
  expect(await namesOn(host.status.address)).toEqual(["echo", "later"]);
});

const indexField = (name: string) => valkey.text("HGET", "tfaas:{index}", name);

/** Leaves the index as a replica has it that missed the end of a move, and took over once that had lapsed. */
async function loseEndOfMove(old: string, moved: string, alsoLost = ""): Promise<void> {
  const script = `
    redis.call('HDEL', KEYS[1], 'old:${old}')
    redis.call('HSET', KEYS[1], 'current', '${old}', 'epoch', 1, 'mover', '${moved}', 'until', 1, 'old:${moved}', 0)
    redis.call('HDEL', KEYS[2], '${alsoLost}')`;
  await valkey.send("EVAL", script, 2, "tfaas:{index}", `tfaas:${moved}:{main}`);
}

it("finishes a restore again whose end a failover has lost, unless that has lost its records too", async () => {
  await startOn(valkey.url);
  await tfaas("backup", "now.backup");
  const old = await indexField("current");
  await host.deploy({ "undone.ts": ECHO });
  await restoreHost(dataDir, join(host.sandbox.dir, "now.backup"));
  await host.sandbox.tfaas(["lock", "--accept-rollback"]);
  const [moved, { enclave }] = [await indexField("current"), host.status.pids];
  await loseEndOfMove(old, moved);
  await until(async () => (await indexField("current")) === moved);
  expect(await namesOn(host.status.address)).toEqual(["echo"]);
  expect(host.status.pids.enclave).toBe(enclave);

  await loseEndOfMove(old, moved, "registry");
  await until(() => host.status.pids.enclave !== enclave);
  expect(await indexField("current")).toBe(old);
});

describe("an upgrade", () => {
  async function prepare() {
    const { council, approve } = await makeTestCouncil();
    await startOn(valkey.url, council);
    const { runtime, measurement: to } = installRelease(inRoot("next"), "next");
    const { realm, measurement: from } = host.status;
    const approvals = await approve({ realm, from, to });
    return { council, upgrade: (given = approvals) => upgradeHost({ dataDir, runtime, approvals: given }), approvals };
  }

  it("leaves the store open if it fails, and else ends the old epoch's nodes and removes their records", async () => {
    const { council, upgrade, approvals } = await prepare();
    const second = await startSecond("second", council);
    const old = await valkey.text("HGET", "tfaas:{index}", "current");
    await failureOf(upgrade(approvals.slice(1)));
    await until(async () => !(await valkey.send("HEXISTS", "tfaas:{index}", "mover")));
    host.client = await host.connect({ host: hostStatus(second).address });
    await host.deploy({ "later.ts": TALLY });
    await host.client.call("later", 7);

    const { pids } = hostStatus(second);
    expect(await upgrade()).toMatchObject({ epoch: 2 });
    await until(() => !isAlive(pids.host));
    expect((await failureOf(startHost({ dataDir: second }))).message).toContain("another node has upgraded the realm");
    expect(await namesOn(host.status.address)).toEqual(["echo", "later"]);

    expect(await valkey.send("KEYS", `tfaas:${old}:*`)).not.toEqual([]);
    // In place of waiting for a minute.
    await valkey.send("HSET", "tfaas:{index}", `old:${old}`, 1);
    await until(async () => (await valkey.text("KEYS", `tfaas:${old}:*`)) === "");
    expect(await (await host.connect()).call("later", 1)).toBe(8);
  });

  it("is finished again, if a failover has lost its end", async () => {
    const { upgrade } = await prepare();
    const old = await indexField("current");
    await upgrade();
    await loseEndOfMove(old, await indexField("current"));
    await until(async () => (await indexField("epoch")) === "2");
    host.client = await host.connect();
    await host.deploy({ "later.ts": ECHO });
    expect(await namesOn(host.status.address)).toEqual(["echo", "later"]);
  });

  it("is finished by the next start, if the host dies once the store has taken it up", async () => {
    const { upgrade } = await prepare();
    // The link cannot be made, which leaves the folder as a crash at that step would.
    host.sandbox.write(".tfaas/state.new/obstacle", "");
    await upgrade();
    process.kill(host.status.pids.host, "SIGKILL");
    await until(() => processesUnder(dataDir).length === 0);
    expect(existsSync(join(dataDir, "state"))).toBe(false);

    rmSync(join(dataDir, "state.new"), { recursive: true });
    await host.start();
    expect(host.status.epoch).toBe(2);
    expect(await namesOn(host.status.address)).toEqual(["echo"]);
    expect(readdirSync(dataDir).filter((name) => /^(state-|realm)/.test(name))).toHaveLength(1);
  });
});
