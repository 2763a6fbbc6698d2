// Stopping a host, and replacing its enclave, with calls in flight.
import { once } from "node:events";
import { mkdirSync, renameSync, rmdirSync } from "node:fs";
import { connect as connectTcp } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { failureOf } from "./support/failure.js";
import { ANY_PORT, ECHO, renamed, SLEEPER, TestHost } from "./support/host.js";
import { isAlive, processesUnder } from "./support/processes.js";
import { COMMAND, outcomeOf } from "./support/sandbox.js";
import { until } from "./support/until.js";

const host = new TestHost({ metrics: ANY_PORT });
beforeEach(async () => {
  await host.setUp();
  await host.deploy({ "sleeper.ts": SLEEPER });
});
afterEach(() => host.tearDown());

const probe = async (path: string) => (await fetch(`http://${host.status.metrics}${path}`)).status;

/** Gives the outcome to come of a call that is known to be running. */
async function startSleeping(ms: number) {
  const outcome = host.client.call("sleeper", ms).catch((error) => error);
  await host.client.call("sleeper", 0);
  return { outcome };
}

describe("a host that is told to stop", () => {
  it("answers the calls in flight first, as `host stop` waits", async () => {
    const { outcome } = await startSleeping(700);
    await host.stop();
    expect(await outcome).toBe(700);
    expect(processesUnder(host.sandbox.root)).toEqual([]);
  });

  it("takes no new connection, is not ready, and exits at once on a second signal", async () => {
    const { port, status } = host;
    const { outcome } = await startSleeping(29_000);
    process.kill(status.pids.host, "SIGTERM");
    await until(() => host.status.isStopping);
    expect([await probe("/healthz"), await probe("/readyz")]).toEqual([200, 503]);
    expect(await failureOf(once(connectTcp(port, "127.0.0.1"), "connect"))).toMatchObject({ code: "ECONNREFUSED" });
    process.kill(status.pids.host, "SIGINT");
    expect(await outcome).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: true });
    await until(() => processesUnder(host.sandbox.root).length === 0);
  });

  it("takes Ctrl-C in the foreground for one signal", async () => {
    await host.stop();
    const command = host.sandbox.spawn("setsid", [process.execPath, COMMAND, "host", "start", "--foreground"]);
    const ended = outcomeOf(command);
    await once(command.stdout, "data");
    const { outcome } = await startSleeping(500);
    // A terminal signals the whole process group.
    process.kill(-Number(command.pid), "SIGINT");
    expect([await outcome, (await ended).status]).toEqual([500, 0]);
  });
});

describe("an enclave that is replaced", () => {
  it("drops no call and no deploy, and then exits", async () => {
    const template = await host.build("template.ts", ECHO);
    const { outcome } = await startSleeping(1_000);
    const names: string[] = [];
    let isOver = false;
    const repeat = async (step: (index: number) => Promise<unknown>) => {
      for (let index = 0; !isOver; index++) await Promise.all([step(index), sleep(5)]);
    };
    const [caller, deployer] = [await host.connect(), await host.connect()];
    const traffic = Promise.all([
      repeat(async (index) => expect(await caller.call("sleeper", index % 20)).toBe(index % 20)),
      repeat((index) => deployer.deploy([renamed(template, `f-${index}`)]).then(() => names.push(`f-${index}`))),
    ]);
    const replaceTwice = async () => {
      const retired = [];
      for (let round = 0; round < 2; round++) {
        retired.push(host.status.pids.enclave);
        await host.replaceEnclave();
      }
      await until(() => !retired.some(isAlive));
    };
    await Promise.all([traffic, replaceTwice().finally(() => (isOver = true))]);

    expect(await outcome).toBe(1_000);
    expect(names.length).toBeGreaterThan(0);
    expect(await Promise.all(names.map((name) => caller.call(name, name)))).toEqual(names);
    expect(await host.metrics()).toMatchObject({
      tfaas_host_enclave_replacements_total: 2,
      tfaas_host_enclave_crashes_total: 0,
    });
  });

  it("keeps its successor from the store until it lets go or dies", async () => {
    const old = host.status.pids.enclave;
    const before = await host.metrics();
    process.kill(old, "SIGSTOP");
    process.kill(host.status.pids.host, "SIGHUP");
    await until(async () => (await host.metrics())["tfaas_host_enclave_replacements_total"] === 1);
    const calling = host.connect().then((client) => client.call("sleeper", 1));
    expect(await Promise.race([calling, sleep(500, "held")])).toBe("held");
    expect((await host.metrics())["tfaas_host_store_reads_total"]).toBe(before["tfaas_host_store_reads_total"]);
    process.kill(old, "SIGKILL");
    expect(await calling).toBe(1);
  });
});

it("comes back however often its enclave dies", async () => {
  for (let round = 0; round < 4; round++) {
    const { enclave } = host.status.pids;
    process.kill(enclave, "SIGKILL");
    await until(() => host.status.pids.enclave !== enclave);
    expect(await host.client.call("sleeper", 1)).toBe(1);
  }
  expect(await host.metrics()).toMatchObject({ tfaas_host_enclave_crashes_total: 4, tfaas_host_enclaves: 1 });
});

it("is not ready while no enclave can start, and keeps trying", async () => {
  const sealed = join(host.sandbox.dataDir, "realm.sealed");
  renameSync(sealed, `${sealed}.aside`);
  mkdirSync(sealed);
  process.kill(host.status.pids.enclave, "SIGKILL");
  await until(async () => (await probe("/readyz")) === 503);
  const connecting = host.connect();
  await sleep(100);
  expect([await probe("/healthz"), await probe("/readyz")]).toEqual([200, 503]);
  // Frozen, as the host would take a missing file for a lost one.
  process.kill(host.status.pids.host, "SIGSTOP");
  rmdirSync(sealed);
  renameSync(`${sealed}.aside`, sealed);
  process.kill(host.status.pids.host, "SIGCONT");
  expect(await (await connecting).call("sleeper", 1)).toBe(1);
  expect(await probe("/readyz")).toBe(200);
});
