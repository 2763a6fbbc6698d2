// A second node, backups, and the loss of a machine.
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseAddress } from "../sdk/channel/address.js";
import { backUpHost } from "../sdk/host/backup.js";
import { initRealm } from "../sdk/host/init.js";
import { joinRealm } from "../sdk/host/join.js";
import { restoreHost, upgradeHost } from "../sdk/host/move.js";
import { startHost } from "../sdk/host/start.js";
import { hasRealm } from "../sdk/host/state.js";
import { stopHost } from "../sdk/host/stop.js";
import { generateKeyLine } from "../sdk/protocol/provider-key.js";
import { CollateralService } from "./support/collateral-service.js";
import { failureOf } from "./support/failure.js";
import { ECHO, TestHost } from "./support/host.js";
import { rawChannel } from "./support/raw-channel.js";
import { installRelease, makeTestCouncil } from "./support/realms.js";
import { Sandbox } from "./support/sandbox.js";
import { until } from "./support/until.js";
import { collateralAsJson } from "./support/verifiers.js";

// Each test starts several enclaves, which takes seconds each under Gramine.
jest.setTimeout(240_000);

const host = new TestHost();
const inRoot = (name: string) => join(host.sandbox.root, name);
const SECRET = "a-string-in-the-source";
afterEach(() => host.tearDown());

it("serves a realm from a joined node and a backup, once the first machine is lost", async () => {
  const sandbox = (host.sandbox = new Sandbox());
  const [first, second, backup] = ["first", "second", "monday.backup"].map(inRoot);
  const on = (dataDir: string, ...args: string[]) => sandbox.json(["host", ...args, "--data-dir", dataDir]);
  const { publicKey } = (await sandbox.json(["whoami"])).value;
  const terms = ["--council", publicKey, "--threshold", "1"];
  expect((await on(first, "init", ...terms)).value.council).toEqual({ keys: [publicKey], threshold: 1 });
  const { address, realm, pids } = (await startHost({ dataDir: first })).status;
  host.client = await host.connect({ host: address });
  await host.deploy({ "secret.ts": `export default () => "${SECRET}";` });
  expect((await on(first, "status")).stderr).toContain("only its CPU has the realm's secret");

  const untold = await on(second, "start", "--join", address);
  expect(untold.value.error.message).toContain(`The realm has ${terms.join(" ")}`);
  expect((await on(second, "start", "--join", address, ...terms)).value).toMatchObject({ realm, epoch: 1 });
  const statuses = await Promise.all([on(first, "status"), on(second, "status")]);
  expect(statuses.map(({ stderr }) => stderr)).toEqual(["", ""]);

  expect((await on(first, "backup", backup)).value).toEqual({ file: backup, bytes: readFileSync(backup).length });
  expect(readFileSync(backup).includes(SECRET)).toBe(false);
  expect(await on(first, "backup", backup)).toMatchObject({ status: 2 });
  process.kill(pids.host, "SIGKILL");
  rmSync(first, { recursive: true });

  // The same command again, as after a reboot.
  await stopHost(second);
  const standby = (await on(second, "start", "--join", address, ...terms)).value.address;
  expect(await failureOf(host.connect({ host: standby }))).toMatchObject({ code: "INTEGRITY" });
  expect(await on(second, "restore", backup)).toMatchObject({ status: 2 });
  expect((await on(second, "restore", backup, "--yes")).value).toMatchObject({ realm });
  host.client = await host.connect({ host: standby });
  expect(await host.client.call("secret")).toBe(SECRET);
  await host.deploy({ "echo.ts": ECHO });
});

describe("a node that joins", () => {
  beforeEach(() => host.setUp());
  const joinTo = (dataDir: string, options = {}) =>
    joinRealm(parseAddress(host.status.address), { dataDir, ...options });

  it("gets nothing under another root, with other terms, or on another runtime", async () => {
    const [stranger, second] = [inRoot("stranger"), inRoot("second")];
    await initRealm({ dataDir: stranger });
    expect((await failureOf(joinTo(stranger))).message).toContain("has a realm of its own");
    mkdirSync(second);
    copyFileSync(join(stranger, "emulated-platform.key"), join(second, "emulated-platform.key"));
    expect((await failureOf(joinTo(second))).message).toMatch(/refuses the new one: .*root/);
    rmSync(second, { recursive: true });

    expect((await failureOf(joinTo(second, { tenant: "a".repeat(32) }))).message).toContain("is for anyone");
    const { command } = installRelease(inRoot("next"), "next");
    const args = [command, "host", "start", "--data-dir", second, "--join", host.status.address];
    expect((await host.sandbox.run(process.execPath, args)).stderr).toContain("no council to approve");
    expect([hasRealm(second), host.status.hasPeer]).toEqual([false, false]);
    expect(await joinTo(second)).toBe(true);
  });

  it("fetches collateral first, which hardware has none of", async () => {
    const [service, channel] = [await new CollateralService().start(), await rawChannel(host.port)];
    service.collateral = collateralAsJson((await channel.attest()).collateral);
    channel.socket.destroy();
    await joinTo(inRoot("second"), { pccs: service.url }).finally(service.close);
    expect(readFileSync(inRoot("second/host.log"), "utf8")).toContain("the host has new collateral");
  });

  it("needs the key of the user who started the host", async () => {
    await host.stop();
    await startHost({ dataDir: host.sandbox.dataDir, args: ["--admit", host.client.provider] });
    const channel = await rawChannel(host.port);
    await channel.attest();
    channel.send(2, { case: "application", value: new Uint8Array() });
    expect((await channel.next()).frame.reply.value.message).toContain("only the user");
    await channel.closed();

    process.env["TFAAS_KEY"] = await generateKeyLine();
    const failure = await failureOf(joinTo(inRoot("second")).finally(() => delete process.env["TFAAS_KEY"]));
    expect(failure.message).toContain("only the user who started that host");
    expect(await joinTo(inRoot("second"))).toBe(true);
    await until(() => host.status.hasPeer);
    await host.replaceEnclave();
    expect(host.status.hasPeer).toBe(true);
  });
});

describe("a restore", () => {
  it("changes nothing unless all of the backup opens, and mends a damaged store", async () => {
    await host.setUp();
    const { dataDir } = host.sandbox;
    const [good, bad, stranger] = ["good", "bad", "stranger"].map(inRoot);
    await host.deploy({ "long.ts": `export default (index: number) => "${"x".repeat(200_000)}"[index];` });
    backUpHost(dataDir, good);
    const whole = readFileSync(good);
    const flipped = Buffer.from(whole);
    flipped[flipped.length / 2 + 100] ^= 1;
    const newer = Buffer.from(whole);
    newer.writeUInt32BE(2, 60);
    await initRealm({ dataDir: stranger });
    backUpHost(stranger, bad);

    for (const [bytes, cause] of [
      [readFileSync(bad), "keys do not open the backup"],
      [flipped, "was changed or lost"],
      [whole.subarray(0, whole.length / 2), "damaged"],
      [newer, "newer tfaas"],
      ["", "not a file that `tfaas host backup` wrote"],
      ["no database".repeat(100), "not a file that `tfaas host backup` wrote"],
    ] as const) {
      writeFileSync(bad, bytes);
      expect((await failureOf(restoreHost(dataDir, bad))).message).toContain(cause);
    }
    expect(existsSync(join(dataDir, "state"))).toBe(false);

    await host.stop();
    writeFileSync(join(dataDir, "store.sqlite"), "no database".repeat(100));
    expect((await failureOf(host.start())).message).toContain("tfaas host restore");
    await restoreHost(dataDir, good);
    await host.start();
    expect(await host.client.call("long", 199_999)).toBe("x");
  });

  it("is noticed by a client that saw a later change, and takes no backup of an earlier epoch", async () => {
    const { dataDir } = (host.sandbox = new Sandbox());
    const { council, approve } = await makeTestCouncil();
    await initRealm({ dataDir, council });
    await host.start();
    backUpHost(dataDir, inRoot("empty"));
    host.client = await host.connect();
    await host.deploy({ "echo.ts": ECHO });
    await restoreHost(dataDir, inRoot("empty"));
    expect(await failureOf(host.connect())).toMatchObject({ code: "INTEGRITY" });

    const { runtime, measurement: to } = installRelease(inRoot("next"), "next");
    const { realm, measurement: from } = host.status;
    await upgradeHost({ dataDir, runtime, approvals: await approve({ realm, from, to }) });
    expect((await failureOf(restoreHost(dataDir, inRoot("empty")))).message).toContain("is from epoch 1");
  });
});
