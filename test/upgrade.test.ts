// Moving a realm to another runtime.
import { cpSync, existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { initRealm } from "../sdk/host/init.js";
import { upgradeHost } from "../sdk/host/move.js";
import { installedRuntime, keepRuntime, keptRuntime, stateFolder } from "../sdk/host/state.js";
import { loadRecording, verifyReceipt } from "../sdk/index.js";
import { formatApproval } from "../sdk/protocol/approvals.js";
import { replay } from "../testing/index.js";
import { deliver } from "./support/envelopes.js";
import { failureOf } from "./support/failure.js";
import { ANY_PORT, PUBLIC_ECHO, renamed, SLEEPER, TestHost } from "./support/host.js";
import { jsonOf, post } from "./support/https.js";
import { isAlive, processesUnder } from "./support/processes.js";
import { installRelease, makeTestCouncil, type TestCouncil } from "./support/realms.js";
import { Sandbox } from "./support/sandbox.js";
import { until } from "./support/until.js";
import { usageOf } from "./support/usage.js";

// Each test starts several enclaves, which takes seconds each under Gramine.
jest.setTimeout(240_000);

const host = new TestHost({ metrics: ANY_PORT });
let council: TestCouncil;
let next: ReturnType<typeof installRelease>;
let step: { realm: string; from: string; to: string };
let dataDir: string;

beforeEach(async () => {
  host.sandbox = new Sandbox();
  ({ dataDir } = host.sandbox);
  council = await makeTestCouncil();
  next = installRelease(join(host.sandbox.root, "next"), "next");
  await initRealm({ dataDir, council: council.council });
  await host.start();
  step = { realm: host.status.realm, from: host.status.measurement, to: next.measurement };
  host.client = await host.connect({ measurements: [step.from, step.to] });
  await host.deploy({ "echo.ts": PUBLIC_ECHO });
});
afterEach(() => host.tearDown());

const upgrade = async (approvals = council.approve(step), runtime = next.runtime) =>
  upgradeHost({ dataDir, approvals: await approvals, runtime });
const states = () => readdirSync(dataDir).filter((name) => name.startsWith("state-") || name === "realm.sealed");

it("upgrades under load from the new release, and loses no call, function, deploy, checkpoint or receipt", async () => {
  const { sandbox, client } = host;
  await host.deploy({ "sleeper.ts": SLEEPER });
  const built = await host.build("echo.ts", PUBLIC_ECHO);
  const [before, oldEnclave] = [await client.list(), host.status.pids.enclave];
  const { receipt } = await client.callWithReceipt("echo", 1);
  const approve = (key: string) =>
    sandbox.tfaas(["host", "approve", step.from, step.to, "--realm", step.realm], { env: { TFAAS_KEY: key } });
  const [ann, eve] = await Promise.all([approve(council.lines[0]), approve(council.lines[2])]);

  let isOver = false;
  const deployed = before.map(({ name }) => name);
  const keepCalling = async (ms: number) => {
    while (!isOver) expect(await client.call("sleeper", ms)).toBe(ms);
  };
  const keepDeploying = async () => {
    for (let count = 0; !isOver; await client.call("sleeper", 20)) {
      const name = `copy-${count++}`;
      await client.deploy([renamed(built, name)]).then(
        () => deployed.push(name),
        (error) => expect(error.message).toContain("an upgrade or a restore is under way"),
      );
    }
  };
  const load = Promise.all([keepCalling(0), keepCalling(0), keepCalling(300), keepDeploying()]);
  const args = [next.command, "host", "upgrade", sandbox.write("ann", ann.stdout), eve.stdout.trim(), "--json"];
  const [upgraded] = await Promise.all([sandbox.run(process.execPath, args).finally(() => (isOver = true)), load]);
  expect(JSON.parse(upgraded.stdout)).toEqual({ realm: step.realm, epoch: 2, measurement: step.to });

  await until(() => !isAlive(oldEnclave) && states().length === 1);
  const after = await client.list();
  expect(after.map(({ name }) => name)).toEqual(deployed.sort());
  expect(after).toEqual(expect.arrayContaining(before));
  expect(await client.call("echo", 1, { hash: before[0].hash })).toBe(1);
  expect(client.attestation).toMatchObject({ realm: step.realm, epoch: 2, measurement: step.to });
  expect(await verifyReceipt(receipt, { input: 1, output: 1 })).toMatchObject({ epoch: 1, measurement: step.from });
  await client.deploy([renamed(built, "later")]);
  expect(await host.metrics()).toMatchObject({ tfaas_host_enclave_crashes_total: 0 });
});

it("keeps usage, state and recorded calls through an upgrade and a restore", async () => {
  const { client, sandbox } = host;
  const source = `export const config = { record: true };
    export default (_, ctx) => (ctx.tag("kept"), ctx.kv.increment("calls"));`;
  await host.deploy({ "kept.ts": source });
  await client.call("kept");
  const saved = await client.recording("kept");
  await upgrade();
  await until(() => states().length === 1);
  await client.call("kept");
  await client.recording("kept");
  expect(await sandbox.tfaas(["host", "backup", "now.backup"])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("lacks the usage reports"),
  });
  expect(await sandbox.tfaas(["host", "restore", "now.backup", "--yes"])).toMatchObject({ status: 0 });
  expect(await client.call("kept")).toBe(3);

  expect(await replay(await client.recording("kept"))).toMatchObject({ same: 3 });
  expect((await loadRecording(saved.bytes)).calls).toEqual(saved.calls);
  expect(await usageOf(host)).toMatchObject({ flaws: [], rows: [{ function: "kept", tag: "kept", calls: 3 }] });
});

it("serves HTTPS callers under the CA file of each epoch, over two upgrades", async () => {
  const last = installRelease(join(host.sandbox.root, "last"), "last");
  const attest = async () => (await host.connect({ measurements: [host.status.measurement] })).attestation;
  const authorities = [(await attest()).caCertificate];
  await upgrade();
  authorities.push((await attest()).caCertificate);
  await upgrade(council.approve({ ...step, from: step.to, to: last.measurement }), last.runtime);
  authorities.push((await attest()).caCertificate);

  expect(new Set(authorities).size).toBe(3);
  const [{ url }] = await (await host.connect({ measurements: [last.measurement] })).list();
  for (const ca of authorities) expect(jsonOf(await post(url, "7", { ca }))).toBe(7);
});

it("opens no envelope that was sealed before an upgrade", async () => {
  const before = await host.client.seal("echo", 1);
  expect(await before.open((await deliver(host, before.envelope)).body)).toBe(1);
  await upgrade();
  expect((await deliver(host, before.envelope)).status).toBe(404);
  const after = await (await host.connect({ measurements: [step.to] })).seal("echo", 2);
  expect(await after.open((await deliver(host, after.envelope)).body)).toBe(2);
});

it("changes nothing without the council's approval of this very step", async () => {
  const { pids } = host.status;
  for (const approvals of [
    council.approve(step, [0]),
    council.approve(step, [0, 0]),
    council.approve({ ...step, to: "0".repeat(64) }),
    council.approve({ ...step, realm: "0".repeat(32) }),
    (await makeTestCouncil()).approve(step),
  ]) {
    expect((await failureOf(upgrade(approvals))).message).toContain("needs the approval of 2 of the council's keys");
  }
  expect((await failureOf(upgrade(undefined, installedRuntime()))).message).toContain("already");
  writeFileSync(join(next.runtime, "bin", "tfaas-enclave"), "#!/bin/sh\nexit 7\n");
  expect((await failureOf(upgrade())).message).toMatch(/^Nothing was upgraded: .*before it was ready/);

  expect(host.status).toMatchObject({ pids, epoch: 1 });
  await until(() => states().length === 1);
  await host.deploy({ "later.ts": PUBLIC_ECHO });
});

it("starts and upgrades a stopped host after the new release has replaced the old one's files", async () => {
  await host.stop();
  const run = (...args: string[]) => host.sandbox.run(process.execPath, [next.command, "host", ...args, "--json"]);
  expect(JSON.parse((await run("start")).stdout)).toMatchObject({ epoch: 1, measurement: step.from });
  await host.stop();

  const upgraded = await run("upgrade", ...(await council.approve(step)).map(formatApproval));
  expect(JSON.parse(upgraded.stdout)).toMatchObject({ epoch: 2 });
  expect(processesUnder(dataDir)).toEqual([]);
  await host.start();
  expect(await host.client.call("echo", 1)).toBe(1);
});

it("leaves the old runtime unable to open the new epoch, or to pass for it", async () => {
  await host.stop();
  const copy = join(host.sandbox.root, "copy");
  cpSync(dataDir, copy, { recursive: true, filter: (path) => path !== keptRuntime(dataDir) });
  await host.start();
  await upgrade();
  await (await host.connect({ measurements: [step.to] })).delete("echo");
  await host.stop();

  keepRuntime(stateFolder(dataDir), installedRuntime());
  expect((await failureOf(host.start())).message).toContain(`sealed by runtime ${step.to}`);

  rmSync(dataDir, { recursive: true });
  cpSync(copy, dataDir, { recursive: true, verbatimSymlinks: true });
  await host.start();
  expect(await failureOf(host.connect({ measurements: [step.from] }))).toMatchObject({ code: "INTEGRITY" });
});

it("is wholly in the old epoch or the new after a kill -9 at each stage", async () => {
  const inTarget = (name: string) => () => states().some((state) => existsSync(join(dataDir, state, name)));
  const stages = [inTarget("store.sqlite"), inTarget("realm.sealed"), () => existsSync(join(dataDir, "state"))];
  for (const hasReached of stages) {
    if (host.status.epoch === 2) break;
    const { pids } = host.status;
    let isOver = false;
    const outcome = upgrade()
      .catch((error) => error)
      .finally(() => (isOver = true));
    while (!isOver && !hasReached()) await new Promise(setImmediate);
    process.kill(pids.host, "SIGKILL");
    const { message = "done" } = await outcome;
    await until(() => processesUnder(dataDir).length === 0);

    await host.start();
    const isUpgraded = !message.startsWith("Nothing was upgraded");
    expect(host.status).toMatchObject({ epoch: isUpgraded ? 2 : 1, measurement: isUpgraded ? step.to : step.from });
    expect(await host.client.call("echo", 1)).toBe(1);
    expect(states()).toHaveLength(1);
  }
  expect(host.status.epoch).toBe(2);
});
