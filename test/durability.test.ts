import { existsSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launch } from "../sdk/host/launch.js";
import { failureOf } from "./support/failure.js";
import { ECHO, renamed, SLEEPER, TestHost } from "./support/host.js";
import { isAlive, processesUnder, setLimit } from "./support/processes.js";
import { Random } from "./support/random.js";
import { until } from "./support/until.js";

const host = new TestHost();
beforeEach(() => host.setUp());
afterEach(() => host.tearDown());

interface Attempt {
  /** Deployed together: all of them, or none. */
  names: string[];
  isAcknowledged?: boolean;
}

/** Deploys without pause, and kills these processes some time after the first acknowledgement. */
async function killDuringDeploys(pids: number[], delayMs: number, round = 0): Promise<Attempt[]> {
  const template = await host.build("template.ts", ECHO);
  const client = await host.connect();
  const attempts: Attempt[] = [];
  const deployers = ["a", "b", "c"].map(async (prefix) => {
    for (let index = 0; ; index++) {
      const attempt: Attempt = { names: ["x", "y"].map((half) => `${prefix}-${round}-${index}-${half}`) };
      attempts.push(attempt);
      await client.deploy(attempt.names.map((name) => renamed(template, name)));
      attempt.isAcknowledged = true;
    }
  });
  const stopped = Promise.allSettled(deployers);
  await until(() => attempts.some(({ isAcknowledged }) => isAcknowledged));
  await sleep(delayMs);
  for (const pid of pids) process.kill(pid, "SIGKILL");
  await until(() => !pids.some(isAlive));
  await client.close();
  await stopped;
  return attempts;
}

const acknowledged = (attempts: Attempt[]) =>
  attempts.flatMap(({ names, isAcknowledged }) => (isAcknowledged ? names : []));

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
    await expectAllAnswer(acknowledged(await killDuringDeploys([pids.enclave], 20)));
    expect(host.status).toMatchObject({ address, pids: { host: pids.host } });
    expect(host.status.pids.enclave).not.toBe(pids.enclave);
  });

  it("at random instants, every acknowledged deploy answers at the new address, and none is half there", async () => {
    const random = new Random(4);
    const attempts = [];
    for (let round = 0; round < 6; round++) {
      const { pids } = host.status;
      const victims = round % 2 === 0 ? [pids.host] : [pids.enclave, pids.host];
      attempts.push(...(await killDuringDeploys(victims, random.int(0, 60), round)));
      await host.start();
    }
    const present = (await host.client.list()).map(({ name }) => name);
    expect(present).toEqual(expect.arrayContaining(acknowledged(attempts)));
    expect(attempts.filter(({ names: [x, y] }) => present.includes(x) !== present.includes(y))).toEqual([]);
    await expectAllAnswer(present);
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

it("refuses a deploy that the disk has no room for, damages nothing, and deploys again once there is room", async () => {
  await host.deploy({ "echo.ts": ECHO });
  const replacement = await host.build("echo.ts", `export default () => "${"x".repeat(200_000)}";`);
  const journalBytes = statSync(join(host.sandbox.dataDir, "store.sqlite-wal")).size;
  // No room at all, and then room for a part of the transaction.
  for (const roomBytes of [0, 50_000]) {
    setLimit(host.status.pids.host, "fsize", journalBytes + roomBytes);
    expect(await failureOf(host.client.deploy([replacement]))).toMatchObject({
      code: "UNAVAILABLE",
      message: expect.stringContaining("disk is full"),
    });
    await expectAllAnswer(["echo"]);
  }
  setLimit(host.status.pids.host, "fsize", "unlimited");
  await host.client.deploy([renamed(replacement, "large")]);

  await host.stop();
  expect(await sql("PRAGMA integrity_check")).toEqual(["ok"]);
  await host.start();
  await expectAllAnswer(["echo"]);
  expect(await host.client.call("large")).toHaveLength(200_000);
});

it("lets no second host open its data folder, by any path", async () => {
  const { status } = host;
  const alias = join(host.sandbox.root, "alias");
  symlinkSync(host.sandbox.dataDir, alias);
  for (const path of [host.sandbox.dataDir, alias]) {
    expect(await launch(path, ["--listen", "127.0.0.1:0"])).toBeUndefined();
  }
  expect(readFileSync(join(alias, "host.log"), "utf8")).toContain("another host is using");
  expect(host.status).toEqual(status);
  await host.deploy({ "echo.ts": ECHO });
  await expectAllAnswer(["echo"]);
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
