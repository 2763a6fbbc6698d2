// Three nodes on one Valkey, behind HAProxy. Few processes start, as the tests share them.
import { randomInt } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { modeOfEnvironment } from "../sdk/host/mode.js";
import { upgradeHost } from "../sdk/host/move.js";
import { hostStatus } from "../sdk/host/status.js";
import type { Client, TfaasError } from "../sdk/index.js";
import { Cluster } from "./support/cluster.js";
import { failureOf } from "./support/failure.js";
import { describeBehindHaproxy } from "./support/haproxy.js";
import { PUBLIC_ECHO, SLEEPER } from "./support/host.js";
import { jsonOf, post } from "./support/https.js";
import { installRelease } from "./support/realms.js";
import { anomaliesOf, type Lists, type Transaction } from "./support/serializability.js";
import { until } from "./support/until.js";

jest.setTimeout(240_000);

const ACCOUNTS = ["a", "b", "c", "d", "e"];
const OPENING_BALANCE = 100;

// Each account also lists the transfers that changed it, for the checker.
const BANK = `
  export default ({ id, read, from, to, amount }, ctx) =>
    ctx.kv.transaction(async (tx) => {
      const seen = {};
      for (const name of read) seen[name] = (await tx.get(name)) ?? { balance: ${OPENING_BALANCE}, ids: [] };
      for (const [name, change] of id ? [[from, -amount], [to, amount]] : []) {
        await tx.set(name, { balance: seen[name].balance + change, ids: [...seen[name].ids, id] });
      }
      return seen;
    });`;

// Nothing but the lease keeps two calls from taking the same number.
const TICKETS = `
  export default async ({ round, waitsForRival }, ctx) => {
    if (!round) return { now: Date.now(), count: await ctx.kv.get("count"), round: await ctx.kv.get("round") };
    return ctx.lease("tickets", 20_000, async () => {
      const count = ((await ctx.kv.get("count")) ?? 0) + 1;
      await ctx.kv.set("round", round);
      while (waitsForRival && (await ctx.kv.get("count")) !== count) {
        await new Promise((resolve) => setTimeout(resolve, 10));
      }
      await ctx.kv.set("count", count);
      return count;
    });
  };`;

const MINUTELY = `
  export const config = { crons: ["* * * * *"], kv: ["RUNS"] };
  export default {
    scheduled: ({ scheduledTime }, env) => env.RUNS.put(scheduledTime + " " + crypto.randomUUID(), ""),
    async fetch(request, env) {
      const runs = {};
      for (const { name } of (await env.RUNS.list()).keys) runs[parseInt(name)] = (runs[parseInt(name)] ?? 0) + 1;
      return Response.json(runs);
    },
  };`;

const COUNTER = `export default async (ms, ctx) => {
  await new Promise((resolve) => setTimeout(resolve, ms));
  return ctx.kv.increment("calls");
};`;

const versioned = (version: number) => `
  export const config = { secrets: ["WORD"] };
  export default (_, ctx) => (console.log("v${version}"), "v${version} " + ctx.secrets.WORD);`;

// Under Gramine no shim can move a clock, and another release has another measurement than its hash.
const itEmulated = (modeOfEnvironment() ?? "emulated") === "emulated" ? it : it.skip;

const cluster = new Cluster();
let ca: string;

const urlOf = (name: string) => `https://${cluster.balancer.address}/${cluster.client.provider}/${name}`;

/** Runs each worker over and over, until `disturb` is done. */
async function whileRunning(workers: (() => Promise<unknown>)[], disturb: () => Promise<void>): Promise<void> {
  let isOver = false;
  const loops = workers.map(async (work) => {
    while (!isOver) await work();
  });
  await Promise.all([disturb(), ...loops].map((task) => task.finally(() => (isOver = true))));
}

describeBehindHaproxy("a cluster", () => {
  beforeAll(async () => {
    await cluster.setUp();
    await cluster.deploy({ "echo.ts": PUBLIC_ECHO, "sleeper.ts": SLEEPER, "bank.js": BANK, "tickets.js": TICKETS });
    ca = cluster.client.attestation.caCertificate;
  });
  afterAll(() => cluster.tearDown());

  it("serves HTTPS and attested calls from every node, behind one address", async () => {
    const counts = () => Promise.all(cluster.nodes.map((node) => node.callCount()));
    const before = await counts();
    for (let i = 0; i < 3; i++) expect(jsonOf(await post(urlOf("echo"), `${i}`, { ca }))).toBe(i);
    for (let i = 0; i < 3; i++) expect(await (await cluster.connect()).call("echo", i)).toBe(i);
    expect((await counts()).map((count, index) => count - before[index])).toEqual([2, 2, 2]);
  });

  it("applies a deploy, a secret and each revocation on all nodes within a second", async () => {
    const [owner] = await cluster.connectToEach();
    await owner.secrets.set({ WORD: "old" });
    await cluster.deploy({ "word.js": versioned(1) }, owner);
    const { id, token } = await owner.createToken("word");
    const byToken = await cluster.connectToEach({ token });
    const byKey = await cluster.connectToEach({ key: await owner.createKey("laptop") });
    const outcomes = (clients: Client[]) =>
      Promise.all(clients.map((client) => client.call("word").catch((error: TfaasError) => error.code)));
    expect(await outcomes([...byToken, ...byKey])).toEqual(Array(6).fill("v1 old"));

    await cluster.deploy({ "word.js": versioned(2) }, owner);
    await owner.secrets.set({ WORD: "new" });
    await owner.revokeToken(id);
    // The promise itself, and no guess at how long things take.
    await sleep(1_000);
    expect(await outcomes(byToken)).toEqual(Array(3).fill("UNAUTHORIZED"));
    expect(await outcomes(byKey)).toEqual(Array(3).fill("v2 new"));
    await owner.revokeKey("laptop");
    for (const client of byKey) expect(await failureOf(client.list())).toMatchObject({ code: "UNAUTHORIZED" });
  });

  it("gives a follower the log of every node, and sums their usage", async () => {
    const clients = await cluster.connectToEach();
    await cluster.deploy({ "talker.js": "export default (text) => console.log(text);" });
    const log = clients[0].logs("talker", { follow: true });
    const first = log.next();
    await Promise.all(clients.slice(1).map((client, index) => client.call("talker", `from ${index}`)));
    expect([(await first).value, (await log.next()).value].map((entry) => entry && entry.message).sort()).toEqual([
      "from 0",
      "from 1",
    ]);
    await log.return();

    const hosts = [...cluster.nodes, cluster.balancer].map(({ address }) => address).join();
    const usage = await cluster.sandbox.json(["usage", "talker", "--host", hosts]);
    expect(usage.value).toMatchObject({ nodes: 3, flaws: [], rows: [{ calls: 2 }] });
    expect(usage.stderr).toContain("on 3 nodes of a cluster");
  });

  it("fails over between addresses under one pin, and repeats no call that may have run", async () => {
    const [first, second] = cluster.nodes;
    const { sandbox } = cluster;
    const hosts = [first.address, second.address];
    expect((await sandbox.tfaas(["lock", "--host", hosts.join()])).status).toBe(0);
    const lock = JSON.parse(readFileSync(join(sandbox.dir, "tfaas.lock"), "utf8"));
    expect(Object.keys(lock.hosts)).toEqual([first.address]);

    const client = await cluster.connect({ host: hosts, lock });
    const lost = failureOf(client.call("sleeper", 20_000));
    await client.call("sleeper", 0);
    const callsBefore = await second.callCount();
    await first.kill();
    expect(await lost).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: true });
    expect([await client.call("echo", 1), client.host]).toEqual([1, second.address]);
    expect(await second.callCount()).toBe(callsBefore + 1);

    lock.hosts[first.address].realm = "0".repeat(32);
    expect(await failureOf(cluster.connect({ host: hosts, lock }))).toMatchObject({ code: "ATTESTATION_FAILED" });
    await first.start();
    await cluster.balancer.untilUp(first.name);
  });

  it("drops no call in a rolling restart", async () => {
    const clients = [
      await cluster.connect(),
      await cluster.connect({ host: cluster.nodes.map((node) => node.address) }),
    ];
    const bySdk = (client: Client, ms: number) => async () => expect(await client.call("sleeper", ms)).toBe(ms);
    let httpsCount = 0;
    const byHttps = async () => {
      expect(jsonOf(await post(urlOf("echo"), `${httpsCount}`, { ca }))).toBe(httpsCount++);
      await sleep(20);
    };
    await whileRunning([...clients.flatMap((client) => [bySdk(client, 10), bySdk(client, 200)]), byHttps], async () => {
      for (const node of cluster.nodes) {
        await cluster.balancer.setState(node.name, "drain");
        const drainedAt = httpsCount;
        await until(() => httpsCount > drainedAt + 1);
        await node.stop();
        await node.start();
        await cluster.balancer.setState(node.name, "ready");
        await cluster.balancer.untilUp(node.name);
      }
    });
  });

  it("keeps transfers serializable, and loses none, while nodes are killed and the store restarts", async () => {
    type Accounts = Record<string, { balance: number; ids: string[] }>;
    const listsOf = (seen: Accounts): Lists => Object.fromEntries(Object.entries(seen).map(([k, v]) => [k, v.ids]));
    const totalOf = (seen: Accounts) => Object.values(seen).reduce((sum, { balance }) => sum + balance, 0);
    const history: Transaction[] = [];
    const totals = new Set<number>();
    const codes = new Set<string>();
    let transferCount = 0;

    const transact = async (client: Client, isAudit: boolean) => {
      const start = randomInt(ACCOUNTS.length);
      const appends = isAudit ? [] : [start, start + randomInt(1, 5)].map((index) => ACCOUNTS[index % ACCOUNTS.length]);
      const transaction: Transaction = { id: `t${history.length}`, outcome: "unknown", appends, reads: {} };
      history.push(transaction);
      const [from, to] = appends;
      const input = isAudit
        ? { read: ACCOUNTS }
        : { id: transaction.id, read: appends, from, to, amount: randomInt(50) };
      try {
        const seen = (await client.call("bank", input)) as Accounts;
        Object.assign(transaction, { outcome: "committed", reads: listsOf(seen) });
        if (isAudit) totals.add(totalOf(seen));
        else transferCount++;
      } catch (error) {
        codes.add((error as TfaasError).code);
        if (!(error as TfaasError).mayHaveRun) transaction.outcome = "refused";
      }
      await sleep(10);
    };
    const progress = (goal = transferCount + 20) => until(() => transferCount >= goal);

    const clients: Client[] = [];
    for (let i = 0; i < 7; i++) clients.push(await cluster.connect());
    const workers = clients.map((client, index) => () => transact(client, index === 0));
    await whileRunning(workers, async () => {
      for (const node of cluster.nodes) {
        await progress();
        await node.kill();
        await progress();
        await node.start();
        await cluster.balancer.untilUp(node.name);
        if (node === cluster.nodes[1]) continue;
        await cluster.valkey.restart();
      }
      await progress();
    });

    for (const client of await cluster.connectToEach()) {
      const final = (await client.call("bank", { read: ACCOUNTS })) as Accounts;
      expect(anomaliesOf(history, listsOf(final))).toEqual([]);
      totals.add(totalOf(final));
    }
    expect([...totals]).toEqual([ACCOUNTS.length * OPENING_BALANCE]);
    expect(codes).toContain("UNAVAILABLE");
    expect(codes).not.toContain("INTEGRITY");
  });

  // From here on the clocks are ahead, so no node starts on its first runtime again.
  itEmulated("runs each due time of a cron on one node", async () => {
    const clients = await cluster.connectToEach();
    await cluster.deploy({ "minutely.js": MINUTELY });
    const runsByTime = async () => (await cluster.client.call("minutely")) as Record<string, number>;
    for (let minutes = 1; minutes <= 3; minutes++) {
      for (const { clock } of cluster.nodes) clock.set(60 * minutes);
      const due = Math.floor(Date.now() / 60_000 + minutes) * 60_000;
      await until(async () => Object.keys(await runsByTime()).some((time) => Number(time) >= due));
    }
    for (const client of clients) await client.call("sleeper", 300);
    expect(new Set(Object.values(await runsByTime()))).toEqual(new Set([1]));
  });

  itEmulated("never lets two nodes that fight for a lease both commit, although one's clock is warped", async () => {
    const { clock } = cluster.nodes[2];
    const [honest, , warped] = await cluster.connectToEach();
    const look = async (client: Client) =>
      (await client.call("tickets", {})) as { now: number; count: number; round: number };
    const take = (client: Client, round: number, waitsForRival: boolean) =>
      client.call("tickets", { round, waitsForRival }).catch((error: TfaasError) => error);

    for (let round = 1; round <= 3; round++) {
      const held = take(honest, round, true);
      await until(async () => (await look(honest)).round === round);
      clock.set(3_600 * round);
      expect((await look(warped)).now).toBeGreaterThan(Date.now() + 3_000_000 * round);
      expect(await take(warped, round, false)).toBe(round);
      expect(await held).toMatchObject({ message: expect.stringContaining("lease") });
    }
    expect((await look(honest)).count).toBe(3);
  });

  itEmulated("drops no call in an upgrade, nor any write, and the other nodes join again in place", async () => {
    const [first, ...others] = cluster.nodes;
    const { sandbox, council } = cluster;
    const next = installRelease(join(sandbox.root, "next"), "next");
    const step = { realm: first.status.realm, from: first.status.measurement, to: next.measurement };
    await cluster.deploy({ "counter.js": COUNTER });
    const clients: Client[] = [];
    for (let i = 0; i < 3; i++) clients.push(await cluster.connect({ measurements: [step.from, step.to] }));
    await clients[0].call("counter", 0);

    const counts: unknown[] = [1];
    const workers = clients.flatMap((client) => [
      async () => counts.push(await client.call("counter", 50)),
      async () => expect(await client.call("sleeper", 50)).toBe(50),
    ]);
    await whileRunning(workers, async () => {
      await upgradeHost({ dataDir: first.dataDir, approvals: await council.approve(step), runtime: next.runtime });
      for (const { dataDir, address } of others) {
        await until(() => hostStatus(dataDir) === undefined);
        const start = [next.command, "host", "start", "--data-dir", dataDir, "--listen", address];
        const alone = await sandbox.run(process.execPath, start);
        expect(alone).toMatchObject({ status: 1, stderr: expect.stringContaining("start this one with --join") });
        const joined = await sandbox.run(process.execPath, [...start, "--join", first.address, ...council.options]);
        expect(joined).toMatchObject({ status: 0, stderr: expect.stringContaining("joined again") });
      }
    });

    for (const client of await cluster.connectToEach()) {
      expect(client.attestation).toMatchObject({ realm: step.realm, epoch: 2, measurement: step.to });
      counts.push(await client.call("counter", 0));
    }
    expect(new Set(counts)).toEqual(new Set(counts.map((_, index) => index + 1)));
    expect(readdirSync(join(others[0].dataDir, "usage"))).toEqual([cluster.client.provider]);
  });
});
