// A provider and a caller, and a host that a third user started, which is remote to both. Each test builds on the last.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { initRealm } from "../sdk/host/init.js";
import { upgradeHost } from "../sdk/host/move.js";
import { connect, type Client } from "../sdk/index.js";
import { failureOf } from "./support/failure.js";
import { TestHost } from "./support/host.js";
import { installRelease, makeTestCouncil, type TestCouncil } from "./support/realms.js";
import { Sandbox } from "./support/sandbox.js";
import { until } from "./support/until.js";

const version = (name: string) => `export const config = { public: true };
let runs = 0;
export default async (input) => {
  let items = 0;
  if (input?.[Symbol.asyncIterator]) for await (const item of input) items += item.length;
  return { version: "${name}", runs: ++runs, items };
};`;

const [provider, caller, operator] = [new Sandbox(), new Sandbox(), new Sandbox()];
const lockPath = join(provider.dir, "tfaas.lock");
let host: TestHost;
let council: TestCouncil;
let address: string;
let id: string;
let first: string;
let client: Client;

/** Has this process act as that user. */
const become = (user: Sandbox) => (process.env["TFAAS_HOME"] = user.home);
const remote = () => ["--host", address, "--insecure-emulated"];
const lockText = () => readFileSync(lockPath, "utf8");
const pins = () => JSON.parse(lockText()).hosts[address];
const errorOf = async (user: Sandbox, ...args: string[]) => {
  const { status, value } = await user.json(args);
  return { status, ...value.error };
};

async function connectAsCaller(): Promise<Client> {
  await client?.close();
  become(caller);
  client = await connect({ host: address, lock: caller.write("tfaas.lock", lockText()), insecureEmulated: true });
  return client;
}

beforeAll(async () => {
  council = await makeTestCouncil();
  await initRealm({ dataDir: operator.dataDir, council: council.council });
  host = Object.assign(new TestHost(), { sandbox: operator });
  await host.start();
  ({ address } = host.status);
  provider.write("score.js", version("one"));
});
afterAll(async () => {
  await client?.close();
  await Promise.all([provider.dispose(), caller.dispose(), host.tearDown()]);
});

it("takes a council that it was not told of only on the user's own host, and writes no lock for that", async () => {
  operator.write("own.js", version("own"));
  expect(await operator.tfaas(["deploy", "own.js", "--host", address])).toMatchObject({ status: 0 });
  expect((await errorOf(provider, "lock", ...remote())).message).toContain("--council");
  expect([existsSync(join(operator.dir, "tfaas.lock")), existsSync(lockPath)]).toEqual([false, false]);
});

it("deploys nothing with --locked and no lock, and pins the host and the hash without it", async () => {
  const args = ["deploy", "score.js", ...remote(), ...council.options];
  expect(await errorOf(provider, ...args, "--locked")).toMatchObject({ status: 1, code: "BAD_INPUT" });
  expect((await provider.json(["list", ...remote(), ...council.options])).value.functions).toEqual([]);

  [{ id, hash: first }] = (await provider.json(args)).value.functions;
  const { realm, measurement } = host.status;
  const realmPins = { mode: "emulated", realm, council: council.council, tenants: "anyone", epoch: 1, measurement };
  expect(pins()).toEqual({ ...realmPins, functions: { [id]: [first] } });
});

it("has no default host once the lock names one, and does not take the lock for --insecure-emulated", async () => {
  expect(await errorOf(provider, "list")).toMatchObject({ status: 2, message: expect.stringContaining(address) });
  expect((await failureOf(connect({ lock: lockPath }))).message).toContain("no default host");
  expect((await errorOf(provider, "list", "--host", address)).message).toContain("--insecure-emulated");
  expect(existsSync(provider.dataDir)).toBe(false);
  expect(await provider.json(["list", "--host", "local"])).toMatchObject({ value: { functions: [] } });
});

it("lets a caller who was handed the lock call by bare name", async () => {
  caller.write("tfaas.lock", lockText());
  expect((await caller.json(["invoke", "score", ...remote()])).value).toMatchObject({ version: "one" });
});

it("rolls out a version: pins both, deploys --locked, and runs each input once on either", async () => {
  provider.write("score.js", version("two"));
  const refusal = await errorOf(provider, "deploy", "score.js", "--locked", ...remote());
  const { value } = await provider.json(["lock", "score.js", ...remote()]);
  const second = value.functions[0].hashes.find((hash: string) => hash !== first);
  expect(refusal.message).toContain(`pinned  ${first}\n    built   ${second}`);
  expect(pins().functions).toEqual({ [id]: [first, second].sort() });

  await connectAsCaller();
  expect(await client.call("score")).toMatchObject({ version: "one", runs: 2 });
  const before = lockText();
  expect(await provider.tfaas(["deploy", "score.js", "--locked", ...remote()])).toMatchObject({ status: 0 });
  expect(lockText()).toBe(before);
  // More than a window, and first sent under the hash that has just gone.
  async function* input() {
    for (let count = 0; count < 100; count++) yield "x".repeat(10_000);
  }
  expect(await client.call("score", input())).toEqual({ version: "two", runs: 1, items: 1_000_000 });
});

it("keeps only the hash that a plain deploy deploys, which callers with the earlier lock refuse", async () => {
  provider.write("score.js", version("three"));
  const [{ hash }] = (await provider.json(["deploy", "score.js", ...remote()])).value.functions;
  expect(pins().functions).toEqual({ [id]: [hash] });
  const error = await failureOf(client.call("score"));
  expect(error).toMatchObject({ code: "FUNCTION_CHANGED", message: expect.stringContaining(hash) });
  expect((await caller.tfaas(["attest", "score", ...remote()])).stderr).toContain(`warning: ${id} is ${hash}`);
  expect(await (await connectAsCaller()).call("score")).toMatchObject({ version: "three", runs: 1 });
});

it("asks before it replaces a function that the lock does not list", async () => {
  provider.write("tfaas.lock", JSON.stringify({ version: 1, hosts: { [address]: { ...pins(), functions: {} } } }));
  provider.write("score.js", version("four"));
  const error = await errorOf(provider, "deploy", "score.js", ...remote());
  expect(error).toMatchObject({ status: 2, message: expect.stringMatching(/replaces "score".*--yes/) });
  expect(await client.call("score")).toMatchObject({ version: "three" });
  expect(await provider.tfaas(["deploy", "score.js", "--yes", ...remote()])).toMatchObject({ status: 0 });
  expect(await (await connectAsCaller()).call("score")).toMatchObject({ version: "four" });
});

it("breaks no pinned caller in an upgrade, and moves the pin only when asked", async () => {
  const { runtime, measurement: to } = installRelease(join(operator.root, "next"), "next");
  const { realm, measurement: from } = host.status;
  become(operator);
  await upgradeHost({ dataDir: operator.dataDir, runtime, approvals: await council.approve({ realm, from, to }) });
  become(caller);
  await until(async () => (await client.call("score"), client.attestation.measurement === to));

  const before = lockText();
  expect(await provider.tfaas(["deploy", "score.js", ...remote()])).toMatchObject({ status: 0 });
  expect(lockText()).toBe(before);
  expect((await provider.json(["lock", ...remote()])).value).toMatchObject({ changed: true });
  expect(pins()).toMatchObject({ epoch: 2, measurement: to });
  expect(await (await connectAsCaller()).call("score")).toMatchObject({ version: "four" });
});

it("changes no pin for a new realm at the address, until the user names that realm", async () => {
  const { port } = host;
  become(operator);
  await host.stop();
  rmSync(operator.dataDir, { recursive: true });
  host = Object.assign(new TestHost({ listen: { hostname: "127.0.0.1", port } }), { sandbox: operator });
  await host.start();
  const [before, { functions, realm: old }, { realm }] = [lockText(), pins(), host.status];

  const { message } = await errorOf(provider, "lock", ...remote());
  expect(message).toContain(`pinned  ${old}\n    now     ${realm}`);
  expect(message).toContain(`tfaas lock --host ${address} --accept-realm ${realm}`);
  expect((await errorOf(provider, "lock", "--accept-realm", old, ...remote())).message).toContain(`not ${old}`);
  expect(lockText()).toBe(before);
  expect(await provider.tfaas(["lock", "--accept-realm", realm, ...remote()])).toMatchObject({ status: 0 });
  expect(pins()).toMatchObject({ realm, epoch: 1, council: { keys: [] }, functions });
});
