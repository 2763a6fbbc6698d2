// An operator who serves yesterday's store, against clients who have seen today's.
import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startHost } from "../sdk/host/start.js";
import { hostStatus } from "../sdk/host/status.js";
import type { Bundle, Client } from "../sdk/index.js";
import { failureOf } from "./support/failure.js";
import { ECHO, renamed, TestHost } from "./support/host.js";
import { rawChannel } from "./support/raw-channel.js";

const host = new TestHost();
const backup = () => join(host.sandbox.root, "backup");
const realmFolder = () => join(host.sandbox.home, "realms", host.client.attestation.realm);
const checkpointFolder = () =>
  join(realmFolder(), readdirSync(realmFolder()).find((name) => name.startsWith("checkpoints-")) ?? "none");
let template: Bundle;

beforeEach(async () => {
  await host.setUp();
  template ??= await host.build("template.ts", ECHO);
  await deploy(host.client, "first");
  await host.stop();
  cpSync(host.sandbox.dataDir, backup(), { recursive: true });
  await host.start();
});
afterEach(() => host.tearDown());

async function deploy(client: Client, ...names: string[]): Promise<void> {
  for (const name of names) await client.deploy([renamed(template, name)]);
}

async function rollBack(): Promise<void> {
  await host.stop();
  rmSync(host.sandbox.dataDir, { recursive: true });
  cpSync(backup(), host.sandbox.dataDir, { recursive: true });
  await host.start();
}

/** Someone on another machine, who holds no checkpoint. */
async function connectElsewhere(): Promise<Client> {
  const home = join(host.sandbox.root, "elsewhere");
  cpSync(join(host.sandbox.home, "hosts"), join(home, "hosts"), { recursive: true });
  process.env["TFAAS_HOME"] = home;
  return host.connect().finally(() => (process.env["TFAAS_HOME"] = host.sandbox.home));
}

it("catches a store that was rolled back, in this process and the next, until the rollback is accepted", async () => {
  await deploy(host.client, "second");
  await rollBack();
  expect(await failureOf(host.client.call("first"))).toMatchObject({ code: "INTEGRITY", mayHaveRun: false });

  const { status, value } = await host.sandbox.json(["list"]);
  expect([status, value.error.code]).toEqual([1, "INTEGRITY"]);
  expect(value.error.message).toContain('"tfaas lock --accept-rollback"');
  expect(await host.sandbox.tfaas(["lock", "--accept-rollback"])).toMatchObject({ status: 0 });
  expect(readdirSync(host.sandbox.dir)).not.toContain("tfaas.lock");
  expect(await host.sandbox.tfaas(["list"])).toMatchObject({ status: 0 });
});

it("catches a store that was forked, and then advanced past the checkpoint", async () => {
  await deploy(host.client, "second");
  await rollBack();
  await deploy(await connectElsewhere(), "a", "b", "c");
  expect(await failureOf(host.client.call("first"))).toMatchObject({ code: "INTEGRITY" });
  expect(await failureOf(host.connect())).toMatchObject({ code: "INTEGRITY" });
});

it("catches two forks that were shown to two processes at once, whichever is longer", async () => {
  await startHost({ dataDir: backup() });
  const fork = { host: hostStatus(backup())?.address };
  const [here, there] = [await host.connect(), await host.connect(fork)];
  await deploy(here, "a");
  await deploy(there, "b", "c");
  for (const options of [{}, fork]) expect(await failureOf(host.connect(options))).toMatchObject({ code: "INTEGRITY" });
});

it("accepts a store that others have advanced, learns of that from a call, and keeps one file", async () => {
  await deploy(await connectElsewhere(), "a", "b", "c");
  expect(await host.client.call("first", 1)).toBe(1);
  await Promise.all([1, 2, 3].map(async (index) => deploy(await host.connect(), `own-${index}`)));
  await (await host.connect()).close();
  expect(readdirSync(checkpointFolder())).toEqual([expect.stringMatching(/^7-/)]);
});

it("remembers what a mere caller saw", async () => {
  await host.client.call("first");
  await deploy(await connectElsewhere(), "a");
  await host.client.call("first");
  await host.client.close();
  await rollBack();
  expect(await failureOf(host.connect())).toMatchObject({ code: "INTEGRITY" });
});

it("works from memory when its home cannot be written", async () => {
  rmSync(realmFolder(), { recursive: true });
  writeFileSync(realmFolder(), "not a folder");
  const client = await host.connect();
  await deploy(client, "second");
  await rollBack();
  expect(await failureOf(client.list())).toMatchObject({ code: "INTEGRITY" });
});

it("is told a checkpoint only when it has changed", async () => {
  await host.client.list();
  const channel = await rawChannel(host.port);
  const ask = async (id: number) => {
    channel.send(id, { case: "describe", value: { functionId: `${host.client.provider}/first` } });
    return (await channel.next()).frame.checkpoint?.sequence;
  };
  await channel.attest();
  const unchanged = await ask(2);
  await deploy(host.client, "second");
  expect([unchanged, await ask(3), await ask(4)]).toEqual([undefined, 2n, undefined]);
  channel.socket.destroy();
});
