// Where a function's `fetch` may not go, and what the host may not learn. Every address here is loopback.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { LOOPBACK_RANGES } from "../sdk/host/listen.js";
import type { Bundle, Client } from "../sdk/index.js";
import { certify } from "./support/certificates.js";
import { useHost } from "./support/host.js";
import { mappingsOf, searchMemory } from "./support/processes.js";
import { fetcherSource, mirror, redirect, upstream, type Fetched, type Upstream } from "./support/upstream.js";

const host = useHost(undefined, { allowEgress: LOOPBACK_RANGES });
const servers: Record<string, Upstream> = {};
let fetcher: Bundle;

beforeAll(async () => {
  const issuer = await certify("Test CA", { ca: true });
  const hosts = ["localhost", "127.0.0.1"];
  const certificates = {
    good: { issuer, hosts },
    plain: undefined,
    unlisted: { issuer, hosts },
    misnamed: { issuer, hosts: ["other.example"] },
    foreign: { issuer: await certify("Other CA", { ca: true }), hosts },
    forged: { issuer: await certify("Test CA", { ca: true }), hosts },
    selfSigned: { hosts },
    expired: { issuer, hosts, days: [-2, -1] as [number, number] },
  };
  for (const [name, certificate] of Object.entries(certificates)) servers[name] = await upstream(mirror, certificate);
  const { unlisted, ...listed } = servers;
  const egress = Object.values(listed).map(({ rule }) => rule);
  egress.push(`localhost:${listed["misnamed"].port}`, `http://localhost:${listed["plain"].port}`);
  egress.push(`*.localhost:${unlisted.port}`);
  fetcher = await host.build("fetcher.ts", fetcherSource({ egress, caCerts: [issuer.pem] }));
  await host.client.deploy([fetcher]);
  await host.deploy({ "rootless.ts": fetcherSource({ egress }), "shut-in.ts": fetcherSource({}) });
});
afterAll(() => Object.values(servers).forEach((server) => server.close()));

const fetched = (url: string, init = {}, name = "fetcher", client: Client = host.client) =>
  client.call(name, { url, ...init }) as Promise<Fetched>;
const refusal = (cause: RegExp) => ({ error: { name: "TypeError", message: expect.stringMatching(cause) } });
const connections = () => Object.values(servers).reduce((sum, { seen }) => sum + seen.connections, 0);

describe("a certificate", () => {
  it.each([
    ["misnamed", /certificate.*mismatch/i],
    ["foreign", /certificate.*issuer/i],
    ["forged", /certificate/i],
    ["selfSigned", /certificate.*self.signed/i],
    ["expired", /certificate.*expired/i],
  ])("that is %s gets no request", async (name, cause) => {
    expect(await fetched(servers[name].origin)).toEqual(refusal(cause));
    expect(servers[name].seen).toEqual({ connections: 1, requests: 0 });
  });

  it("is not matched by its common name, when it lists other names", async () => {
    expect(await fetched(`https://localhost:${servers["misnamed"].port}`)).toEqual(refusal(/certificate.*mismatch/i));
  });

  it("under one function's caCerts is good for that function alone", async () => {
    expect((await fetched(servers["good"].origin)).status).toBe(200);
    expect(await fetched(servers["good"].origin, {}, "rootless")).toEqual(refusal(/certificate/));
  });
});

describe("egress", () => {
  it.each<[string, () => string]>([
    ["another port", () => servers["unlisted"].origin],
    ["another name for a listed address", () => `https://localhost:${servers["good"].port}`],
    ["the name above a wildcard", () => `https://localhost:${servers["unlisted"].port}`],
    ["plain HTTP to a host listed for TLS", () => `http://${servers["good"].address}`],
  ])("refuses %s without connecting, also after a redirect", async (_, urlOf) => {
    await fetched(servers["plain"].origin);
    const before = connections();
    const cause = new RegExp(`^(?=.*egress).*${new URL(urlOf()).hostname}`);
    expect(await fetched(urlOf())).toEqual(refusal(cause));
    expect(await fetched(redirect(servers["plain"], urlOf()))).toEqual(refusal(cause));
    expect(connections()).toBe(before);
  });

  it("is not fooled by a listed host in a URL's credentials, or in a Host header", async () => {
    const { good, unlisted } = servers;
    expect(await fetched(`https://${good.address}@${unlisted.address}/`)).toEqual(refusal(/./));
    expect(await fetched(unlisted.origin, { headers: { host: good.address } })).toEqual(refusal(/egress/));
    expect(unlisted.seen.connections).toBe(0);
  });

  it("is empty by default", async () => {
    const before = connections();
    expect(await fetched(servers["plain"].origin, {}, "shut-in")).toEqual(refusal(/egress/));
    expect(connections()).toBe(before);
  });

  it("is shown by attest, with each way out", async () => {
    const { good, plain } = servers;
    const { value } = await host.sandbox.json(["attest", "fetcher"]);
    expect(value.function.manifest).toMatchObject({
      egress: expect.arrayContaining([good.rule, plain.rule]),
      caCerts: [expect.stringContaining("BEGIN CERTIFICATE")],
    });
    const exits = [`fetch, to ${good.rule}`, `fetch, to ${plain.rule} and to the operator`];
    expect(value.function.dataLeavesBy).toEqual(expect.arrayContaining(exits));
    expect((await host.sandbox.tfaas(["attest", "fetcher"])).stdout).toMatch(new RegExp(`^egress .*${good.rule}`, "m"));
  });
});

it("keeps a request and its response out of the host's memory and log", async () => {
  const markers = Array.from({ length: 3 }, () => `m${randomBytes(12).toString("hex")}`);
  const [path, header, body] = markers;
  const needles = markers.map((marker) => Buffer.from(marker));
  const send = ({ origin }: Upstream) => fetched(`${origin}/${path}`, { method: "POST", headers: { header }, body });
  const found = (pid: number) => searchMemory(pid, mappingsOf(pid), needles).size;
  const { pids } = host.status;

  expect((await send(servers["good"])).text).toContain(body);
  expect(found(pids.host)).toBe(0);
  expect(readFileSync(join(host.sandbox.dataDir, "host.log"), "utf8")).not.toMatch(new RegExp(markers.join("|")));
  // Without TLS they are all there, so the search works.
  await send(servers["plain"]);
  expect(found(pids.host)).toBe(markers.length);
});

describe("a host", () => {
  /** Restarts the sandbox's host, or another, with the command, and fetches from loopback by address and by name. */
  async function reachAfter(args: string[]): Promise<Fetched[]> {
    await host.stop();
    const { value } = await host.sandbox.json(args);
    const client = await host.connect({ host: value.address ?? value.host });
    await client.deploy([fetcher]);
    const { origin, port } = servers["plain"];
    return Promise.all([origin, `http://localhost:${port}`].map((url) => fetched(url, {}, "fetcher", client)));
  }

  it.each([
    [["attest"]],
    [["host", "start"]],
    [["host", "start", "--data-dir", "told", "--allow-egress", "127.0.0.1/32", "--allow-egress", "127.0.0.9/32"]],
  ])("allows loopback after %j", async (args) => {
    expect(await reachAfter(args)).toMatchObject([{ status: 200 }, { status: 200 }]);
  });

  it.each([
    [["host", "start", "--data-dir", "untold"]],
    [["host", "start", "--data-dir", "narrow", "--allow-egress", "127.0.0.2/31"]],
  ])("refuses loopback, without connecting, after %j", async (args) => {
    const before = connections();
    expect(await reachAfter(args)).toEqual([refusal(/--allow-egress/), refusal(/--allow-egress/)]);
    expect(connections()).toBe(before);
  });

  it("does not start with a malformed range, nor pass a running host off as one with the range", async () => {
    const start = (...args: string[]) => host.sandbox.json(["host", "start", "--data-dir", "picky", ...args]);
    expect((await start("--allow-egress", "127.0.0.1/33")).value.error.message).toContain("--allow-egress");
    expect((await start()).status).toBe(0);
    expect((await start("--allow-egress", "127.0.0.1/32")).value.error.message).toContain("already running");
  });
});
