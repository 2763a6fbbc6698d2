import { once } from "node:events";
import { cpSync, existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { connect as connectTls } from "node:tls";
import { startTicksOf } from "../sdk/host/processes.js";
import { startHost } from "../sdk/host/start.js";
import { hostStatus } from "../sdk/host/status.js";
import { stopHost } from "../sdk/host/stop.js";
import { connect } from "../sdk/index.js";
import { generateKeyLine } from "../sdk/protocol/provider-key.js";
import { packageRoot } from "../shared/package-root.js";
import { listen } from "./support/loopback.js";
import { isAlive, processesUnder } from "./support/processes.js";
import { COMMAND, outcomeOf, Sandbox } from "./support/sandbox.js";
import { until } from "./support/until.js";

let sandbox: Sandbox;
beforeEach(() => void (sandbox = new Sandbox()));
afterEach(() => sandbox.dispose());

const running = () => processesUnder(sandbox.root).sort();
const noneLeft = () => until(() => running().length === 0);
const ten = Array.from({ length: 10 }, (_, index) => index);

it("starts by itself, once, when ten commands race, in a private folder that git ignores", async () => {
  const outcomes = await Promise.all(ten.map(() => sandbox.json(["attest"])));
  expect(outcomes.map(({ status, value }) => value.error ?? status)).toEqual(ten.map(() => 0));
  expect(new Set(outcomes.map(({ value }) => `${value.host} ${value.realm}`)).size).toBe(1);

  const { value } = await sandbox.json(["host", "status"]);
  const mode = process.env.TFAAS_MODE ?? "emulated";
  expect(value).toMatchObject({ address: expect.stringMatching(/^127\.0\.0\.1:\d+$/), mode, epoch: 1 });
  expect(running()).toEqual([value.pids.host, value.pids.enclave].sort());
  expect(statSync(sandbox.dataDir).mode & 0o777).toBe(0o700);
  await sandbox.run("git", ["init"]);
  expect(await sandbox.run("git", ["status", "--porcelain"])).toMatchObject({ status: 0, stdout: "" });
});

it("is never started by connect()", async () => {
  const script = `require(${JSON.stringify(join(packageRoot, "dist/sdk/index.js"))}).connect()`;
  expect((await sandbox.run(process.execPath, ["-e", script])).stderr).toContain('Run "tfaas host start"');
  expect(existsSync(sandbox.dataDir)).toBe(false);
});

it("comes up ten times over, in ten folders at once", async () => {
  const started = await Promise.all(ten.map((index) => startHost({ dataDir: join(sandbox.dir, `host ${index}`) })));
  const clients = await Promise.all(started.map(({ status }) => connect({ host: status.address })));
  await Promise.all(clients.map((client) => client.close()));
  expect(new Set(clients.map((client) => client.attestation.realm)).size).toBe(10);
});

it("starts and stops on command, and either is safe twice", async () => {
  const host = (verb: string) => sandbox.json(["host", verb, "--data-dir", "elsewhere/data"]);
  const started = await host("start");
  expect((await host("start")).value).toEqual(started.value);
  expect((await host("stop")).value).toEqual({ stopped: true });
  expect(running()).toEqual([]);
  expect(await host("stop")).toMatchObject({ status: 0, value: { stopped: false } });
  expect(await host("status")).toMatchObject({ status: 1, value: { error: { code: "UNAVAILABLE" } } });
  expect(existsSync(sandbox.dataDir)).toBe(false);
});

it("does not pass a running host off as one with other options", async () => {
  await startHost({ dataDir: sandbox.dataDir });
  const { status, value } = await sandbox.json(["host", "start", "--listen", "127.0.0.2:0"]);
  expect([status, value.error.message]).toEqual([1, expect.stringContaining("already running")]);
});

it("puts --tls-name in its certificate, and keeps the provider's key out of its environment", async () => {
  const TFAAS_KEY = await generateKeyLine();
  const { value } = await sandbox.json(["host", "start", "--tls-name", "api.example"], { env: { TFAAS_KEY } });
  expect(readFileSync(`/proc/${value.pids.host}/environ`, "utf8")).not.toContain(TFAAS_KEY);
  const client = await connect({ host: value.address });
  await client.close();
  const port = Number(value.address.split(":")[1]);
  const socket = connectTls({
    host: "127.0.0.1",
    port,
    servername: "api.example",
    ca: client.attestation.caCertificate,
  });
  await once(socket, "secureConnect").finally(() => socket.destroy());
});

describe("leaves no process behind", () => {
  it("when its port is taken", async () => {
    const taken = await listen(createServer());
    const { status, value } = await sandbox.json(["host", "start", "--listen", taken.address]).finally(taken.close);
    expect([status, value.error.message]).toEqual([1, expect.stringMatching(/in use/)]);
    await noneLeft();
  });

  it("when the host is killed, and then starts afresh", async () => {
    const { status } = await startHost({ dataDir: sandbox.dataDir });
    process.kill(status.pids.host, "SIGKILL");
    await noneLeft();
    expect(hostStatus(sandbox.dataDir)).toBeUndefined();
    expect((await sandbox.json(["list"])).value).toEqual({ functions: [] });
  });

  it.each([
    ["SIGINT", 0],
    ["SIGTERM", 0],
    ["SIGKILL", null],
  ] as const)("when --foreground gets %s", async (signal, status) => {
    const command = sandbox.spawn(process.execPath, [COMMAND, "host", "start", "--foreground", "--json"]);
    const outcome = outcomeOf(command);
    const { pids } = JSON.parse((await once(command.stdout, "data"))[0]);
    expect(running()).toEqual(expect.arrayContaining([pids.host, pids.enclave]));
    command.kill(signal);
    expect((await outcome).status).toBe(status);
    await noneLeft();
  });
});

describe("a stale status file", () => {
  it("never gets a process with the same id signalled", async () => {
    sandbox.write(".tfaas/host.lock", "");
    const bystander = sandbox.spawn("sh", ["-c", "exec sleep 60 < .tfaas/host.lock"]).pid ?? 0;
    const pids = { host: bystander, enclave: bystander };
    const write = (startTicks: number) =>
      sandbox.write(".tfaas/host.json", JSON.stringify({ version: 1, address: "", mode: "", pids, startTicks }));
    const startTicks = startTicksOf(bystander) ?? 0;
    write(startTicks);
    await until(() => hostStatus(sandbox.dataDir));

    write(startTicks - 1);
    expect(await stopHost(sandbox.dataDir)).toBe(false);
    expect(isAlive(bystander)).toBe(true);
  });

  it("in a copy of a project does not lead to the original's host", async () => {
    const { status } = await startHost({ dataDir: sandbox.dataDir });
    const copy = join(sandbox.dir, "copy");
    cpSync(sandbox.dataDir, copy, { recursive: true });
    expect(await stopHost(copy)).toBe(false);
    expect(hostStatus(sandbox.dataDir)).toEqual(status);
  });
});
