// Whoever runs Redis reads and changes its records.
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { startHost } from "../sdk/host/start.js";
import type { Bundle } from "../sdk/index.js";
import { failureOf } from "./support/failure.js";
import { renamed, TestHost } from "./support/host.js";
import { Sandbox } from "./support/sandbox.js";
import { until } from "./support/until.js";
import { DURABLE, Valkey } from "./support/valkey.js";

const [NAME, SOURCE, KEY, VALUE] = ["name", "source", "key", "value"].map(
  (kind) => kind + randomBytes(8).toString("hex"),
);
const LEDGER = `
  export default async (entries: Record<string, string> | undefined, ctx) => {
    if (entries) return ctx.kv.transaction(async (tx) => {
      for (const [key, value] of Object.entries(entries)) await tx.set(key, value);
      return "${SOURCE}";
    });
    const { keys } = await ctx.kv.list({ limit: 1000 });
    return Object.fromEntries(await Promise.all(keys.map(async (key) => [key, await ctx.kv.get(key)])));
  };`;
/** Enough for a tree of several nodes, and one value in a record of its own. */
const ENTRIES = Object.fromEntries(
  Array.from({ length: 100 }, (_, index) => [`${KEY}/${index}`, `${VALUE}${index}`.repeat(index === 0 ? 1_000 : 4)]),
);

type Records = [name: Buffer, value: Buffer][];

const host = new TestHost();
let valkey: Valkey;
let ledger: Bundle;
let count = 0;

beforeAll(async () => {
  const { root, dataDir } = (host.sandbox = new Sandbox());
  valkey = await Valkey.start(join(root, "valkey"), { settings: [...DURABLE, "rdbcompression no"] });
  await startHost({ dataDir, store: valkey.url });
  host.client = await host.connect();
  ledger = await host.build("ledger.ts", LEDGER);
}, 300_000);
afterAll(() => host.tearDown());

const allKeys = async () => ((await valkey.send("KEYS", "*")) as Buffer[]).map(String);

async function recordsOf(key: string): Promise<Records> {
  const flat = (await valkey.send("HGETALL", key)) as Buffer[];
  return flat.flatMap((name, index): Records => (index % 2 === 0 ? [[name, flat[index + 1]]] : []));
}

/** A function with ENTRIES in its state, and the key in Redis that holds that. */
async function newLedger() {
  const name = `${NAME}-${count++}`;
  await host.client.deploy([renamed(ledger, name)]);
  const before = await allKeys();
  await host.client.call(name, ENTRIES);
  const key = (await allKeys()).find((key) => !before.includes(key));
  return { name, key, records: await recordsOf(key) };
}

/** So that nothing comes from a cache. */
async function restartEnclave(): Promise<void> {
  const { enclave } = host.status.pids;
  process.kill(enclave, "SIGKILL");
  await until(() => host.status.pids.enclave !== enclave);
}

async function forgetCheckpoints(): Promise<void> {
  await host.client.close();
  rmSync(join(host.sandbox.home, "realms"), { recursive: true });
  host.client = await host.connect();
}

it("shows no key, value, function name or source in a dump, nor in the log of all commands", async () => {
  const { records } = await newLedger();
  await valkey.send("SAVE");
  const files = readdirSync(valkey.folder, { recursive: true, encoding: "utf8" }).filter((file) =>
    /(dump.rdb|incr.aof)$/.test(file),
  );
  expect(files).toHaveLength(2);
  for (const file of files) {
    const bytes = readFileSync(join(valkey.folder, file));
    // Or else the search could not see into this file.
    expect(records.every(([, value]) => bytes.includes(value))).toBe(true);
    const spellings = [NAME, SOURCE, KEY, VALUE].flatMap((text) => [text, Buffer.from(text).toString("hex")]);
    expect(spellings.filter((text) => bytes.includes(text))).toEqual([]);
  }
});

it("gives INTEGRITY when any one record of a state is edited, swapped or deleted", async () => {
  const untouched = await newLedger();
  expect(untouched.records.length).toBeGreaterThan(3);
  const bySize = (records: Records) => records.toSorted(([, a], [, b]) => a.length - b.length);
  const attacks: Record<string, (key: string, records: Records, index: number) => Promise<unknown>> = {
    edited: (key, records, index) => {
      const [name, value] = records[index];
      return valkey.send(
        "HSET",
        key,
        name,
        Buffer.from(value.map((byte, at) => (at === value.length >> 1 ? byte ^ 1 : byte))),
      );
    },
    deleted: (key, records, index) => valkey.send("HDEL", key, records[index][0]),
    "swapped with its neighbour": (key, records, index) => {
      const [[name, value], [otherName, otherValue]] = [records[index], records.at(index - 1)];
      return valkey.send("HSET", key, name, otherValue, otherName, value);
    },
    "swapped for another function's": (key, records, index) =>
      valkey.send("HSET", key, records[index][0], bySize(untouched.records)[index][1]),
  };
  const victims = new Map<string, string>();
  for (const [how, attack] of Object.entries(attacks)) {
    for (const index of untouched.records.keys()) {
      const { name, key, records } = await newLedger();
      await attack(key, bySize(records), index);
      victims.set(name, `record ${index} ${how}`);
    }
  }
  const gone = await newLedger();
  await valkey.send("DEL", gone.key);
  victims.set(gone.name, "all records deleted");

  await restartEnclave();
  // With no checkpoint, so that the enclave alone must notice.
  await forgetCheckpoints();
  for (const [name, attack] of victims) {
    const outcome = await host.client.call(name).then(
      () => "an answer",
      (error) => error.code,
    );
    expect([attack, outcome]).toEqual([attack, "INTEGRITY"]);
  }
  expect(await host.client.call(untouched.name)).toEqual(ENTRIES);
});

it("gives INTEGRITY for a state that is rolled back, until its owner accepts that", async () => {
  const { name, key, records } = await newLedger();
  await host.client.call(name, { [`${KEY}/1`]: "later" });
  await valkey.send("DEL", key);
  await valkey.send("HSET", key, ...records.flat());

  expect(await failureOf(host.client.call(name))).toMatchObject({ code: "INTEGRITY" });
  // A new enclave has seen nothing later, but the client has.
  await restartEnclave();
  expect(await failureOf(host.client.call(name))).toMatchObject({ code: "INTEGRITY" });

  expect(await host.sandbox.tfaas(["lock", "--accept-rollback"])).toMatchObject({ status: 0 });
  host.client = await host.connect();
  expect(await host.client.call(name)).toEqual(ENTRIES);
});

it("gives INTEGRITY for a registry that is rolled back, until the enclave is replaced and the owner accepts that", async () => {
  const { name } = await newLedger();
  const key = (await allKeys()).find((key) => key.endsWith("{main}"));
  const records = await recordsOf(key);
  await host.client.deploy([renamed(ledger, "lost")]);
  await valkey.send("HSET", key, ...records.flat());
  expect(await failureOf(host.client.list())).toMatchObject({ code: "INTEGRITY" });

  await host.replaceEnclave();
  expect(await failureOf(host.connect())).toMatchObject({ code: "INTEGRITY" });
  expect(await host.sandbox.tfaas(["lock", "--accept-rollback"])).toMatchObject({ status: 0 });
  const client = await host.connect();
  expect(await failureOf(client.call("lost"))).toMatchObject({ code: "NOT_FOUND" });
  expect(await client.call(name)).toEqual(ENTRIES);
});
