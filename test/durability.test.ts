import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { failureOf } from "./support/failure.js";
import { ECHO, renamed, SLEEPER, TestHost } from "./support/host.js";
import { isAlive, processesUnder } from "./support/processes.js";
import { until } from "./support/until.js";

const host = new TestHost();
beforeEach(() => host.setUp());
afterEach(() => host.tearDown());

/** Deploys without pause, kills these processes in the midst of it, and gives the names that were acknowledged. */
async function killDuringDeploys(pids: number[]): Promise<string[]> {
  const template = await host.build("template.ts", ECHO);
  const acknowledged: string[] = [];
  let isKilled = false;
  const deployers = ["a", "b", "c"].map(async (prefix) => {
    for (let index = 0; !isKilled; index++) {
      await host.client.deploy([renamed(template, `${prefix}-${index}`)]);
      if (acknowledged.push(`${prefix}-${index}`) !== 12) continue;
      isKilled = true;
      for (const pid of pids) process.kill(pid, "SIGKILL");
    }
  });
  await Promise.allSettled(deployers);
  expect(isKilled).toBe(true);
  await until(() => !pids.some(isAlive));
  return acknowledged;
}

async function expectAllAnswer(names: string[]): Promise<void> {
  // A read is safe to repeat, so this waits out a connection that has not yet been seen to close.
  await host.client.list();
  expect(await Promise.all(names.map((name) => host.client.call(name, name)))).toEqual(names);
}

/** Runs SQL on the stopped host's store, and gives the first column of its rows. */
async function sql(statement: string): Promise<string[]> {
  const script = `import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as store:
    for row in store.execute(sys.argv[2]): print(row[0])`;
  const outcome = await host.sandbox.run("python3", [
    "-c",
    script,
    join(host.sandbox.dataDir, "store.sqlite"),
    statement,
  ]);
  expect(outcome).toMatchObject({ status: 0 });
  return outcome.stdout.split("\n").filter(Boolean);
}

describe("after kill -9", () => {
  it("of the enclave, every acknowledged deploy answers the same client", async () => {
    const { pids, address } = host.status;
    await expectAllAnswer(await killDuringDeploys([pids.enclave]));
    expect(host.status).toMatchObject({ address, pids: { host: pids.host } });
    expect(host.status.pids.enclave).not.toBe(pids.enclave);
  });

  it("of both processes, every acknowledged deploy answers the same client, at the new address", async () => {
    const { pids } = host.status;
    const names = await killDuringDeploys([pids.enclave, pids.host]);
    await host.start();
    await expectAllAnswer(names);
    expect(host.client.host).toBe(host.status.address);
  });

  it("a call in flight fails as one that may have run", async () => {
    await host.deploy({ "sleeper.ts": SLEEPER });
    const inFlight = failureOf(host.client.call("sleeper", 20_000));
    await host.client.call("sleeper", 1);
    process.kill(host.status.pids.enclave, "SIGKILL");
    expect(await inFlight).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: true });
    expect(await host.client.call("sleeper", 1)).toBe(1);
  });
});

describe("a store that was tampered with", () => {
  it("gives INTEGRITY for each changed record that a request reads, and never another answer", async () => {
    await host.deploy({ "thrower.ts": 'export default (ok: boolean) => { if (ok) return "ok"; throw new Error(); };' });
    await host.stop();
    const outcomes = [];
    for (const row of await sql("SELECT hex(name) || ' ' || hex(value) FROM records")) {
      const [name, value] = row.split(" ");
      const changed = Buffer.from(value, "hex");
      changed[changed.length - 1] ^= 1;
      await sql(`UPDATE records SET value = x'${changed.toString("hex")}' WHERE name = x'${name}'`);
      await host.start();
      outcomes.push(await host.client.call("thrower", true).catch((error) => error.code));
      await host.stop();
      await sql(`UPDATE records SET value = x'${value}' WHERE name = x'${name}'`);
    }
    // A call reads all but the source map, and the history of earlier heads.
    expect(outcomes.filter((outcome) => outcome !== "INTEGRITY")).toEqual(["ok", "ok"]);
    expect(outcomes.length).toBeGreaterThanOrEqual(4);
  });

  it.each([
    ["emptied", "DELETE FROM records"],
    ["filled with copies of one true record", "UPDATE records SET value = (SELECT max(value) FROM records)"],
  ])("gives INTEGRITY when %s", async (_, statement) => {
    await host.deploy({ "echo.ts": ECHO });
    await host.stop();
    await sql(statement);
    await host.start();
    expect(await failureOf(host.client.call("echo"))).toMatchObject({ code: "INTEGRITY", mayHaveRun: false });
  });
});

it("does not start with a damaged or missing realm.sealed, and leaves it as it is", async () => {
  await host.deploy({ "echo.ts": ECHO });
  await host.stop();
  const path = join(host.sandbox.dataDir, "realm.sealed");
  const sealed = readFileSync(path);
  const flipped = Buffer.from(sealed);
  flipped[flipped.length - 1] ^= 1;

  for (const contents of [flipped, Buffer.alloc(0), undefined]) {
    if (contents) writeFileSync(path, contents);
    else rmSync(path);
    await expect(host.start()).rejects.toThrow(/did not start.*seal/is);
    expect(existsSync(path) ? readFileSync(path) : undefined).toEqual(contents);
    await until(() => processesUnder(host.sandbox.root).length === 0);
  }

  writeFileSync(path, sealed);
  await host.start();
  expect(await host.client.call("echo", "back")).toBe("back");
});
