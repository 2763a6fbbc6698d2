// What the enclave relies on in a store, on every kind of store.
import { randomBytes } from "node:crypto";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { certify, tlsIdentity } from "./support/certificates.js";
import { listen } from "./support/loopback.js";
import { Sandbox } from "./support/sandbox.js";
import { StoreDriver } from "./support/store-driver.js";
import { until } from "./support/until.js";
import { startCluster, startSentinel } from "./support/valkey-groups.js";
import { ACL, DURABLE, Valkey, type ValkeyOptions } from "./support/valkey.js";

const sandbox = new Sandbox();
afterAll(() => sandbox.dispose());

const newFolder = () => join(sandbox.root, randomBytes(4).toString("hex"));
const randomText = (length: number) => randomBytes(length).toString("latin1");
const range = (count: number) => Array.from({ length: count }, (_, index) => index);

/** Gives names that are all in one new partition. */
function newPartition() {
  const partition = randomText(4);
  return (name: string | number) => partition + String(name).padEnd(32);
}

async function startAlone(options?: ValkeyOptions, ending = "") {
  const server = await Valkey.start(newFolder(), options);
  return { url: server.url + ending, servers: [server] };
}

async function startWithTls() {
  const issuer = await certify("store CA", { ca: true });
  const ca = sandbox.write("ca.pem", issuer.pem);
  const write = async (name: string, hosts: string[]) => {
    const { cert, key } = await tlsIdentity({ issuer, hosts });
    return [sandbox.write(`${name}.pem`, cert), sandbox.write(`${name}.key`, key)];
  };
  const [[serverCert, serverKey], [cert, key]] = [await write("server", ["127.0.0.1"]), await write("node", ["node"])];
  const tls = [`tls-cert-file ${serverCert}`, `tls-key-file ${serverKey}`, `tls-ca-cert-file ${ca}`];
  const settings = [...DURABLE, ...tls, `user node on >p@ss/word ${ACL}`];
  const server = await Valkey.start(newFolder(), { hasTls: true, password: "for-admins", settings });
  const url = `rediss://node:p%40ss%2Fword@127.0.0.1:${server.port + 1}?ca=${ca}&cert=${cert}&key=${key}`;
  return { url, servers: [server] };
}

const starts = {
  SQLite: async () => ({ url: "sqlite", servers: [] as Valkey[] }),
  Valkey: () => startAlone({ password: "open sesame" }, "/3?prefix=ours"),
  Redis: () => startAlone({ program: "redis" }),
  "TLS and an ACL": startWithTls,
  Sentinel: () => startSentinel(newFolder()),
  Cluster: () => startCluster(newFolder()),
};
type Kinds = { [Kind in keyof typeof starts]: Awaited<ReturnType<(typeof starts)[Kind]>> };
const kinds = {} as Kinds;

// The first run also installs the servers.
beforeAll(async () => {
  await Promise.all(Object.entries(starts).map(async ([kind, start]) => (kinds[kind] = await start())));
}, 300_000);

const drivers: StoreDriver[] = [];
afterEach(() => Promise.all(drivers.splice(0).map((driver) => driver.kill())));

function open(url: string, folder = newFolder()): StoreDriver {
  drivers.push(new StoreDriver(folder, url));
  return drivers.at(-1);
}

/** Adds one, by compare-and-set. */
async function increment(store: StoreDriver, name: string): Promise<void> {
  for (;;) {
    const before = (await store.get(name)) ?? "";
    if (await store.commit({ expects: { [name]: before }, puts: { [name]: `#${Number(before.slice(1)) + 1}` } }))
      return;
  }
}

describe.each(Object.keys(starts) as (keyof Kinds)[])("%s", (kind) => {
  let folder: string;
  let store: StoreDriver;
  const name = newPartition();
  beforeEach(() => (store = open(kinds[kind].url, (folder = newFolder()))));

  it("keeps any bytes under any name, and tells an empty record from none", async () => {
    const odd = "\0\r\n{}*\xff";
    await store.commit({ puts: { registry: odd, [odd]: "", gone: "soon" } });
    await store.commit({ deletes: ["gone", "never there"] });
    expect(await Promise.all(["registry", odd, "gone"].map((each) => store.get(each)))).toEqual([odd, "", undefined]);
  });

  it("commits only if every expectation holds, and otherwise changes nothing", async () => {
    const [head, other, empty, absent] = ["head", "other", "empty", "absent"].map(name);
    expect(await store.commit({ expects: { [head]: "" }, puts: { [head]: "one\0", [other]: "1", [empty]: "" } })).toBe(
      true,
    );
    const changes = { puts: { [head]: "two", [absent]: "2" }, deletes: [other] };
    for (const expects of [
      { [head]: "" },
      { [head]: "one" },
      { [head]: "longer than one\0" },
      { [empty]: "" },
      { [absent]: "x" },
      { [head]: "e\0", [other]: "2" },
    ]) {
      expect(await store.commit({ expects, ...changes })).toBe(false);
    }
    const read = () => Promise.all([head, other, absent].map((each) => store.get(each)));
    expect(await read()).toEqual(["one\0", "1", undefined]);
    expect(await store.commit({ expects: { [head]: "e\0", [other]: "1", [absent]: "" }, ...changes })).toBe(true);
    expect(await read()).toEqual(["two", undefined, "2"]);
  });

  it("keeps the order of each partition's requests, with many in flight", async () => {
    const names = range(12).map(() => newPartition()("turn"));
    const asked = range(10).flatMap((turn) =>
      names.flatMap((each) => [store.commit({ puts: { [each]: `${turn}` } }), store.commit({}), store.get(each)]),
    );
    expect(await Promise.all(asked)).toEqual(range(10).flatMap((turn) => names.flatMap(() => [true, true, `${turn}`])));
  });

  it("takes a commit of many records, and a long one", async () => {
    const [names, long] = [range(4_100).map(name), randomText(2 << 20)];
    await store.commit({ puts: { ...Object.fromEntries(names.map((each) => [each, each])), [name("long")]: long } });
    expect((await store.get(name("long"))) === long).toBe(true);
    await store.commit({ deletes: names.slice(0, -1) });
    const sample = [0, 999, 1_000, 4_098, 4_099].map((index) => store.get(names[index]));
    expect(await Promise.all(sample)).toEqual([undefined, undefined, undefined, undefined, names[4_099]]);
  });

  it("lets only one of two writers win each round", async () => {
    const rivals = [store, kind === "SQLite" ? store : open(kinds[kind].url)];
    await Promise.all(rivals.flatMap((rival) => range(6).map(() => increment(rival, name("count")))));
    expect(await store.get(name("count"))).toBe("#12");
  });

  it("has what it acknowledged after a kill -9 of the host", async () => {
    await store.commit({ puts: { [name("kept")]: "yes" } });
    await store.kill();
    expect(await open(kinds[kind].url, folder).get(name("kept"))).toBe("yes");
  });
});

describe("a fault", () => {
  const name = newPartition()("head");

  it("of a server that restarts fails no request, and loses no write", async () => {
    const [server] = kinds.Valkey.servers;
    const store = open(kinds.Valkey.url);
    await store.commit({ puts: { [name]: "before" } });
    await server.stop();
    const asked = Promise.all([
      store.get(name),
      store.commit({ expects: { [name]: "before" }, puts: { [name]: "after" } }),
    ]);
    await server.resume();
    expect([...(await asked), await store.get(name)]).toEqual(["before", true, "after"]);
  });

  it("of a server that hangs fails each request in time, and passes", async () => {
    const { servers, url } = await startAlone({}, "?timeoutMs=600");
    // On a busy machine, so short a timeout may also pass by itself.
    const store = await until(async () => {
      const store = open(url);
      return (await store.commit({ puts: { [name]: "first" } }).catch(() => false)) && store;
    });
    process.kill(servers[0].pid, "SIGSTOP");
    const outcomes = await Promise.allSettled([store.commit({ puts: { [name]: "sent once" } }), store.get(name)]);
    process.kill(servers[0].pid, "SIGCONT");
    expect(outcomes.map((outcome) => "reason" in outcome && String(outcome.reason))).toEqual(
      outcomes.map(() => expect.stringContaining("did not answer in time")),
    );
    expect(["first", "sent once"]).toContain(await until(() => store.get(name).catch(() => undefined)));
  });

  it("of a server that is full changes nothing, and leaves reads working", async () => {
    const [server] = kinds.Redis.servers;
    const store = open(kinds.Redis.url);
    await store.commit({ puts: { [name]: "before" } });
    await server.send("CONFIG", "SET", "maxmemory", 1);
    await expect(store.commit({ puts: { [name]: "after" } })).rejects.toThrow("out of memory");
    expect(await store.get(name)).toBe("before");
    await server.send("CONFIG", "SET", "maxmemory", 0);
  });

  it("of a primary leads to the one that its Sentinel names", async () => {
    const { url, servers, failOver } = kinds.Sentinel;
    const store = open(url);
    await store.commit({ puts: { [name]: "before" } });
    const key = `tfaas:${await servers[0].text("HGET", "tfaas:{index}", "current")}:{${hexOf(name)}}`;
    const onReplica = () => servers[1].text("HGET", key, Buffer.from(name, "latin1"));
    await until(async () => (await onReplica()) === "before");
    await servers[0].stop();
    await failOver();
    expect(await store.commit({ expects: { [name]: "before" }, puts: { [name]: "after" } })).toBe(true);
    expect(await onReplica()).toBe("after");
  });

  it.each(["writes", "only reads"])("of a primary that is demoted leads a node that %s to the new one", async (use) => {
    const old = await Valkey.start(newFolder());
    const next = await Valkey.start(newFolder(), { settings: [...DURABLE, `replicaof 127.0.0.1 ${old.port}`] });
    // As a name or a balancer does, it sends only new connections to the new primary.
    let primary = old;
    const balancer = await listen(
      createServer((near) => {
        const far = connect(primary.port, "127.0.0.1").on("error", () => near.destroy());
        near.on("close", () => far.destroy());
        near.pipe(far).pipe(near);
      }),
    );
    const silent = await listen(createServer());
    try {
      const store = open(`redis://${balancer.address}`);
      await store.commit({ puts: { [name]: "before" } });
      const key = `tfaas:${await old.text("HGET", "tfaas:{index}", "current")}:{${hexOf(name)}}`;
      const field = Buffer.from(name, "latin1");
      await until(async () => (await next.text("HGET", key, field)) === "before");
      await next.send("REPLICAOF", "NO", "ONE");
      await next.send("HSET", key, field, "after");
      primary = next;
      // So it stays behind.
      await old.send("REPLICAOF", "127.0.0.1", silent.port);
      if (use === "only reads") await until(async () => (await store.get(name)) === "after");
      expect(await store.commit({ puts: { [name]: "last" } })).toBe(true);
      expect(await next.text("HGET", key, field)).toBe("last");
    } finally {
      balancer.close();
      silent.close();
    }
  });

  it("is not noticed when a cluster moves a slot", async () => {
    const { url, servers } = kinds.Cluster;
    const store = open(url);
    await increment(store, name);
    const holdings = await Promise.all(servers.map((server) => server.text("KEYS", `*{${hexOf(name)}}`)));
    const index = holdings.findIndex(Boolean);
    const [key, from, to] = [holdings[index], servers[index], servers[(index + 1) % servers.length]];
    const slot = await from.text("CLUSTER", "KEYSLOT", key);
    const [fromId, toId] = await Promise.all([from, to].map((server) => server.text("CLUSTER", "MYID")));

    await to.send("CLUSTER", "SETSLOT", slot, "IMPORTING", fromId);
    await from.send("CLUSTER", "SETSLOT", slot, "MIGRATING", toId);
    await increment(store, name);
    const keys = (await from.send("CLUSTER", "GETKEYSINSLOT", slot, 100)) as Buffer[];
    await from.send("MIGRATE", "127.0.0.1", to.port, "", 0, 30_000, "KEYS", ...keys);
    await increment(store, name);
    for (const server of [to, from]) await server.send("CLUSTER", "SETSLOT", slot, "NODE", toId);
    await increment(store, name);
    expect(await store.get(name)).toBe("#4");
    expect(await from.text("INFO", "errorstats")).toMatch(/errorstat_ASK[^]*errorstat_MOVED/);
  });

  it("of a cluster's primary, which alone the URL names, leads to its replica", async () => {
    const { url, servers } = kinds.Cluster;
    const [store, names] = [open(url), range(40).map(() => newPartition()("count"))];
    await Promise.all(names.map((each) => increment(store, each)));
    const replica = await Valkey.start(newFolder(), { settings: ["cluster-enabled yes"] });
    for (const server of servers) await server.send("CLUSTER", "MEET", "127.0.0.1", replica.port);
    const id = await servers[0].text("CLUSTER", "MYID");
    await until(() => replica.send("CLUSTER", "REPLICATE", id).catch(() => false));
    await until(async () => (await replica.text("INFO", "replication")).includes("master_link_status:up"));
    await servers[0].stop();
    await replica.send("CLUSTER", "FAILOVER", "TAKEOVER");
    await Promise.all(names.map((each) => increment(store, each)));
    expect(await Promise.all(names.map((each) => store.get(each)))).toEqual(names.map(() => "#2"));
  });
});

it("refuses a store that it cannot trust or use, says why, and never repeats a password", async () => {
  const tls = kinds["TLS and an ACL"].url;
  const stranger = sandbox.write("stranger.pem", (await certify("stranger", { ca: true })).pem);
  const { address } = kinds.Valkey.servers[0];
  const { sentinel, url: watched } = kinds.Sentinel;
  const ended = await Valkey.start(newFolder());
  await ended.stop();
  for (const [url, cause] of [
    [`redis://:hunter2@${address}`, "refused the user or the password"],
    [`redis://${address}`, "wants a password"],
    [`${kinds.Redis.url}/99`, "has no database 99"],
    [`redis://:hunter2@${ended.address}`, "ECONNREFUSED"],
    [`redis://:for-sentinel@${sentinel.address}`, "needs ?sentinel=NAME"],
    [watched.replace("=main", "=other"), "knows no primary named other"],
    [tls.replace(/ca=[^&]+/, `ca=${stranger}`), "certificate is not accepted"],
    [`${tls}&name=other.example`, "certificate is not accepted (hostname mismatch)"],
    [tls.replace(/ca=[^&]+/, "ca=missing.pem"), "cannot read PEM certificates"],
    [`${tls}&prefix=other`, "ACL forbids"],
  ]) {
    const failure = await open(url).get("registry").then(String, String);
    expect(failure).toContain(cause);
    expect(failure).not.toMatch(/hunter2|for-sentinel|for-data|ss.{1,3}word@/);
  }
});

function hexOf(name: string): string {
  return Buffer.from(name.slice(0, 4), "latin1").toString("hex");
}
