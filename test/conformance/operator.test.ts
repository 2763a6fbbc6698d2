// An operator who ends the enclave, reads its files, changes them, or brings back old ones.
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { failureOf } from "../support/failure.js";
import { recordingRelay } from "../support/loopback.js";
import { until } from "../support/until.js";
import { evaluator, onEachEngine } from "./targets.js";

onEachEngine({}, (host, engine) => {
  const run = (body: string) => host.client.call("run", body);
  const read = () => run(`return [ctx.secrets.KEY, await ctx.kv.get("key-canary")]`);

  it("shows the operator no code, secret, state, input or log", async () => {
    const relay = await recordingRelay(host.port);
    const client = await host.connect({ host: relay.address });
    await client.secrets.set({ KEY: "secret-canary" });
    await client.deploy([await host.build("run.js", evaluator({ secrets: ["KEY"], vars: { A: "code-canary" } }))]);
    await client.call("run", `console.log("log-canary"); await ctx.kv.set("key-canary", "value-canary")`);
    await client.logs("run").next();
    await client.close();
    relay.close();

    const files = readdirSync(host.sandbox.dataDir).filter((name) => /^(store\.|realm\.|host\.log)/.test(name));
    expect(files).toContain("store.sqlite");
    const seen = [
      relay.sent(),
      relay.received(),
      ...files.map((name) => readFileSync(join(host.sandbox.dataDir, name))),
    ];
    expect(seen[0].length).toBeGreaterThan(1000);
    expect(seen.filter((bytes) => bytes.includes("-canary"))).toEqual([]);
  });

  it("keeps its realm, functions, secrets and state when the enclave is killed, and when the host restarts", async () => {
    const { realm } = host.client.attestation;
    const { enclave } = host.status.pids;
    process.kill(enclave, "SIGKILL");
    await until(() => host.status.pids.enclave !== enclave);
    await host.client.list();
    expect(await read()).toEqual(["secret-canary", "value-canary"]);

    await host.stop();
    const other = await host.sandbox.json(["host", "start", "--engine", engine === "v8" ? "lean" : "v8"]);
    expect(other.value.error.message).toContain("the two engines never share a realm");
    expect((await host.sandbox.json(["host", "start"])).value).toMatchObject({ engine, realm });
    await host.client.close();
    host.client = await host.connect();
    expect(await read()).toEqual(["secret-canary", "value-canary"]);
  });

  async function withStoreChanged(change: (store: string) => void | Promise<void>) {
    await host.stop();
    await change(join(host.sandbox.dataDir, "store.sqlite"));
    await host.start();
  }

  it("serves nothing from records that the operator has changed", async () => {
    const copy = join(host.sandbox.root, "intact.sqlite");
    const flipBits = `import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as db:
  db.create_function("flip", 1, lambda value: value[:-1] + bytes([value[-1] ^ 1]))
  assert db.execute("update records set value = flip(value) where length(value) > 400").rowcount > 0
db.close()`;
    await withStoreChanged(async (store) => {
      cpSync(store, copy);
      expect(await host.sandbox.run("python3", ["-c", flipBits, store])).toMatchObject({ status: 0 });
    });
    const calling = host.connect().then((client) => client.call("run", "return 1"));
    expect(await failureOf(calling)).toMatchObject({ code: "INTEGRITY" });
    await withStoreChanged((store) => cpSync(copy, store));
  });

  it("tells a client that its own write was rolled back", async () => {
    const copy = join(host.sandbox.root, "old.sqlite");
    await withStoreChanged((store) => cpSync(store, copy));
    const client = await host.connect();
    await client.call("run", `await ctx.kv.set("key-canary", "new")`);
    await client.close();
    await withStoreChanged((store) => {
      rmSync(`${store}-wal`, { force: true });
      cpSync(copy, store);
    });
    expect(await failureOf(host.connect())).toMatchObject({ code: "INTEGRITY" });
  });
});
