import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Bundle } from "../sdk/index.js";
import { generateKeyLine } from "../sdk/protocol/provider-key.js";
import { failureOf } from "./support/failure.js";
import { fakeHost } from "./support/fake-host.js";
import { FORGED_MEASUREMENT, forgeEvidence, makeChain } from "./support/forged-evidence.js";
import { renamed, useHost } from "./support/host.js";
import { Sandbox } from "./support/sandbox.js";

const host = useHost();
// Each throws on a line of its own.
const source = (label: number) => `${"\n".repeat(label)}export default async (input) => {
  if (input?.[Symbol.asyncIterator]) { for await (const _ of input); throw new Error("late"); }
  await new Promise((resolve) => setTimeout(resolve, input ?? 0));
  return ${label};
};`;
const builds: Bundle[] = [];
const deploy = (name: string, label: number) => host.client.deploy([renamed(builds[label], name)]);
const deployEach = async (name: string, ...labels: number[]) => {
  for (const label of labels) await deploy(name, label);
};
const rolledBack = async (name: string, to?: number | string) => {
  const { version } = await host.client.rollback(name, { to });
  return { version, answer: await host.client.call(name) };
};

beforeAll(async () => {
  for (const label of [1, 2, 3]) builds[label] = await host.build("f.ts", source(label));
});

it("numbers versions, adds none for the same code, and forgets all with the function", async () => {
  await deployEach("listed", 1, 1);
  const [{ hash }] = await deploy("listed", 2);
  expect(await host.client.versions("listed")).toEqual([
    {
      version: 2,
      hash,
      current: true,
      replaced: 1,
      deployedAt: expect.stringMatching(/^20/),
      deployedBy: "first",
      keyRevoked: false,
    },
    expect.objectContaining({ version: 1, current: false }),
  ]);
  await host.client.delete("listed");
  expect((await failureOf(host.client.versions("listed"))).code).toBe("NOT_FOUND");
  await deploy("listed", 3);
  expect(await host.client.versions("listed")).toHaveLength(1);
});

it("goes one deploy further back with each rollback, past versions that were rolled back", async () => {
  await deployEach("steps", 1, 2, 3);
  expect(await rolledBack("steps")).toEqual({ version: 2, answer: 2 });
  expect(await rolledBack("steps")).toEqual({ version: 1, answer: 1 });
  expect((await failureOf(host.client.rollback("steps"))).message).toContain("is at its first version");
  await deploy("steps", 3);
  expect(await rolledBack("steps")).toEqual({ version: 1, answer: 1 });
});

it("goes to any kept version, by number or by hash", async () => {
  const [{ hash }] = await deploy("chosen", 1);
  await deployEach("chosen", 2, 3);
  for (const to of [hash, hash.slice(7, 15).toUpperCase(), "1"]) {
    expect(await rolledBack("chosen", to)).toEqual({ version: 1, answer: 1 });
    expect(await rolledBack("chosen", 3)).toEqual({ version: 3, answer: 3 });
  }
  const codeFor = async (to: number | string) => (await failureOf(host.client.rollback("chosen", { to }))).code;
  expect(await Promise.all([4, "0".repeat(64), 0, 1.5, "latest"].map(codeFor))).toEqual([
    ...["NOT_FOUND", "NOT_FOUND"],
    ...["BAD_INPUT", "BAD_INPUT", "BAD_INPUT"],
  ]);
});

it("maps the stack of a call that ends after its version was replaced", async () => {
  await deploy("mapped", 1);
  const input = new TransformStream();
  const failing = failureOf(host.client.call("mapped", input.readable));
  await host.client.call("mapped");
  await deploy("mapped", 3);
  await input.writable.close();
  expect((await failing).message).toMatch(/f\.ts:3:/);
});

it("changes all of a deploy's functions at once, and drops no call, under load", async () => {
  const pair = (label: number) => ["left", "right"].map((name) => renamed(builds[label], name));
  const pairs: string[][] = [];
  for (const label of [3, 2, 1]) pairs.push((await host.client.deploy(pair(label))).map(({ hash }) => hash));
  await deployEach("undone", 1, 2);
  const caller = await host.connect();
  const answers = new Set<unknown>();
  let isDone = false;
  const callers = Array.from({ length: 18 }, async (_, i) => {
    while (!isDone) answers.add(await caller.call(["left", "right", "undone"][i % 3], i));
  });
  const watcher = async () => {
    while (!isDone) {
      const listed = (await caller.list()).filter(({ name }) => name === "left" || name === "right");
      expect(pairs).toContainEqual(listed.map(({ hash }) => hash));
    }
  };
  const changing = async () => {
    for (let round = 0; round < 12 || answers.size < 3; round++) {
      const label = (round % 3) + 1;
      await host.client.deploy(pair(label));
      await host.client.rollback("undone", { to: (round % 2) + 1 });
      expect(await Promise.all([caller.call("left"), caller.call("right")])).toEqual([label, label]);
    }
  };
  await Promise.all([...callers, watcher(), changing().finally(() => (isDone = true))]);
  expect([...answers].sort()).toEqual([1, 2, 3]);
});

it("lets no other provider see or restore a version", async () => {
  await deployEach("mine", 1, 2);
  const stranger = await host.connectAsStranger();
  expect((await failureOf(stranger.rollback(`${host.client.provider}/mine`))).code).toBe("UNAUTHORIZED");
  expect((await failureOf(stranger.versions("mine"))).code).toBe("NOT_FOUND");
});

it("marks what a revoked key deployed, and rolls back to it only when told to twice", async () => {
  const { client, sandbox } = host;
  await deploy("leaked", 1);
  const thief = await host.connect({ key: await client.createKey("ci", { deployOnly: true }) });
  await thief.deploy([renamed(builds[2], "leaked")]);
  await client.revokeKey("ci");
  // The label alone must not vouch for what its last holder did.
  const successor = await host.connect({ key: await client.createKey("ci", { deployOnly: true }) });
  await successor.deploy([renamed(builds[3], "leaked")]);

  expect((await failureOf(client.rollback("leaked"))).message).toContain('"ci", which has been revoked');
  const [listed, unasked] = await Promise.all([
    sandbox.tfaas(["versions", "leaked"]),
    sandbox.tfaas(["rollback", "leaked", "--to", "2"]),
  ]);
  expect(listed.stdout).toMatch(/^3 .*Z +ci +sha.*\n2 .*Z +ci \(revoked\) +sha.*\n1 .*Z +first +sha/m);
  expect(unasked.stderr).toMatch(/has been revoked[^]*--yes/);
  expect(await client.call("leaked")).toBe(3);
  await sandbox.tfaas(["rollback", "leaked", "--to", "2", "--yes"]);
  expect(await client.call("leaked")).toBe(2);
  expect(await rolledBack("leaked")).toEqual({ version: 1, answer: 1 });
});

it("marks the versions of a revoked first key, until another key deploys the same code", async () => {
  const laptop = await host.connectAsStranger();
  await laptop.deploy([builds[1]]);
  const spare = await host.connect({ key: await laptop.createKey("spare") });
  await spare.revokeKey("first");
  expect(await spare.versions("f")).toMatchObject([{ deployedBy: "first", keyRevoked: true }]);
  await spare.deploy([builds[1]]);
  expect(await spare.versions("f")).toMatchObject([{ deployedBy: "spare", keyRevoked: false }]);
});

it("keeps the lock of a remote host right, so that the owner's next call works", async () => {
  const key = await generateKeyLine();
  const client = await host.connect({ key });
  const [{ id, hash }] = await client.deploy([builds[1]]);
  await client.deploy([builds[2]]);
  const owner = new Sandbox();
  const env = { TFAAS_KEY: key, TFAAS_HOST: host.status.address };
  const tfaas = (...args: string[]) => owner.tfaas([...args, "--insecure-emulated"], { env });
  try {
    owner.write("f.ts", source(3));
    expect((await tfaas("deploy", "f.ts", "--yes")).status).toBe(0);
    expect((await tfaas("rollback", "f", "--locked")).status).toBe(1);
    expect((await tfaas("versions", "f")).stdout).toMatch(/^3 +current .*\n2 +previous .*\n1 +20/m);
    expect((await tfaas("rollback", "f", "--to", "1")).stdout).toContain("Rolled f back to version 1");
    const { hosts } = JSON.parse(readFileSync(join(owner.dir, "tfaas.lock"), "utf8"));
    expect(hosts[host.status.address].functions).toEqual({ [id]: [hash] });
    expect((await tfaas("invoke", "f")).stdout).toBe("1\n");
  } finally {
    process.env["TFAAS_HOME"] = host.sandbox.home;
    await owner.dispose();
  }
});

it("pins no hash that a host made up", async () => {
  const chain = await makeChain();
  const versions = [{ number: 1n, hash: new Uint8Array(32) }];
  const liar = await fakeHost({
    attest: (binding) => forgeEvidence(binding, { chain }),
    serve: ({ frame: { request }, reply }) => {
      if (request.case === "listVersions") reply({ case: "versionList", value: { versions } });
      else reply({ case: request.case === "describe" ? "functionInfo" : "done", value: {} });
    },
  });
  const trust = ["--host", liar.address, "--insecure-emulated", "--measurement", FORGED_MEASUREMENT];
  const { value } = await host.sandbox.json(["rollback", "f", "--to", "1", "--yes", ...trust]);
  liar.close();
  expect(value.error.code).toBe("INTEGRITY");
  expect(existsSync(join(host.sandbox.dir, "tfaas.lock"))).toBe(false);
});
