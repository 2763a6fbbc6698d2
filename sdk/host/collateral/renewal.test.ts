import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { toBinary } from "@bufbuild/protobuf";
import { CRLDistributionPointsExtension } from "@peculiar/x509";
import { CollateralSchema } from "../../../generated/tfaas/attestation_pb.js";
import { CollateralService, pemOfCrl, type Answer } from "../../../test/support/collateral-service.js";
import { forgeCollateral } from "../../../test/support/forged-collateral.js";
import { forgeQuote, makeChain, type Chain } from "../../../test/support/forged-quote.js";
import { Sandbox } from "../../../test/support/sandbox.js";
import { parseCollateral, type QuoteCollateral } from "../../attestation/collateral.js";
import { cachePath, DAY_MS, readCache, writeCache } from "./cache.js";
import { renewCollateral, type Renewal } from "./renewal.js";

const HOUR_MS = 3_600_000;
const service = new CollateralService();
let sandbox: Sandbox;
let chain: Chain;
let quote: Uint8Array;

const renew = (options?: Partial<Renewal>) =>
  renewCollateral({ dataDir: sandbox.dir, service: service.url, quote, isAwaited: false, ...options });
const serialized = (collateral: QuoteCollateral) => toBinary(CollateralSchema, parseCollateral(collateral));

function lasting(daysLeft: number, signers = chain): Promise<QuoteCollateral> {
  const period = { days: [-40, daysLeft] as [number, number] };
  return forgeCollateral(signers, { rootCrl: period, pckCrl: period, tcbInfo: period, qeIdentity: period });
}

function longChain(caName = "Test SGX PCK Processor CA"): Promise<Chain> {
  const days: [number, number] = [-50, 50];
  const extensions = [new CRLDistributionPointsExtension([new URL("/root.der", service.url).href])];
  return makeChain({ root: { days, extensions }, ca: { days, name: caName }, pck: { days }, signer: { days } });
}

function cache(collateral: QuoteCollateral, ageMs: number): Uint8Array {
  writeCache(sandbox.dir, { collateral, fetchedAt: new Date(Date.now() - ageMs), expiresAt: new Date() });
  return serialized(collateral);
}

beforeAll(async () => {
  await service.start();
  chain = await longChain();
  quote = new Uint8Array(await forgeQuote(chain));
});
beforeEach(async () => {
  sandbox = new Sandbox();
  Object.assign(service, new CollateralService(), {
    url: service.url,
    close: service.close,
    collateral: await lasting(30),
  });
});
afterEach(() => sandbox.dispose());
afterAll(() => service.close());

it.each(["pcs", "pccs"] as const)("fetches from a %s, caches that, and asks no more until it is due", async (kind) => {
  service.kind = kind;
  const expected = { collateral: serialized(service.collateral), problem: "", renewInMs: HOUR_MS };
  expect(await renew()).toMatchObject(expected);
  expect(service.requests.includes("/root.der")).toBe(kind === "pcs");
  expect((readCache(sandbox.dir).expiresAt.getTime() - Date.now()) / DAY_MS).toBeCloseTo(30, 1);
  service.requests.length = 0;
  expect(await renew()).toMatchObject(expected);
  expect(service.requests).toEqual([]);
});

it("asks for the CRL of the authority that certified the platform", async () => {
  const other = await longChain("Test SGX PCK Platform CA");
  Object.assign(service, { ca: "platform", collateral: await lasting(30, other) });
  expect((await renew({ quote: new Uint8Array(await forgeQuote(other)) })).problem).toBe("");
});

it.each([
  ["hex", (der: Buffer) => der.toString("hex")],
  ["PEM", pemOfCrl],
])("takes a CRL in %s from a service that ignores the encoding", async (_form, encode) => {
  service.tamper = (path, answer) => (path === "pckcrl" ? { ...answer, body: encode(answer.body as Buffer) } : answer);
  expect((await renew()).collateral).toEqual(serialized(service.collateral));
});

it("keeps the signed text as it is, with its spaces and escapes", async () => {
  const text = service.collateral.tcb_info.replace("{", '{ "note" : "\\u0041é }", "signature": 1.0,\n');
  const signature = (await chain.signer.sign(Buffer.from(text))).toString("hex");
  Object.assign(service.collateral, { tcb_info: text, tcb_info_signature: signature });
  expect((await renew()).collateral).toEqual(serialized(service.collateral));
});

it.each([
  ["a day old", 29, DAY_MS],
  ["half way to its end", 0.2, DAY_MS / 4],
  ["from a clock that was ahead", 29, -DAY_MS],
])("renews what is %s, but keeps no enclave waiting for that", async (_what, daysLeft, ageMs) => {
  const old = cache(await lasting(daysLeft), ageMs);
  expect(await renew({ isAwaited: true })).toMatchObject({ collateral: old, renewInMs: 0 });
  expect(service.requests).toEqual([]);
  expect((await renew()).collateral).toEqual(serialized(service.collateral));
  expect(readCache(sandbox.dir).collateral).toEqual(service.collateral);
});

it.each<[string, () => Promise<unknown>]>([
  ["has expired", async () => cache(await lasting(-1), 0)],
  ["is another platform's", async () => cache(await lasting(30, await longChain()), 0)],
  ["is damaged", async () => writeFileSync(cachePath(sandbox.dir), '{"version":1,"pck')],
])("ignores a cache that %s", async (_what, prepare) => {
  await prepare();
  expect((await renew({ isAwaited: true })).collateral).toEqual(serialized(service.collateral));
});

const atTcb = (change: (answer: Answer) => Answer | undefined) => async () => {
  service.tamper = (path, answer) => (path === "tcb" ? change(answer) : answer);
};

it.each<[string, () => Promise<unknown>]>([
  ["status 503", atTcb(() => ({ status: 503 }))],
  ["status 302", atTcb(() => ({ status: 302, headers: { Location: "/elsewhere" } }))],
  ['without "tcbInfo"', atTcb((answer) => ({ ...answer, body: "<html>" }))],
  ["valid TCB-Info-Issuer-Chain header", atTcb(({ body }) => ({ body, headers: { "TCB-Info-Issuer-Chain": "%zz" } }))],
  ["larger than", atTcb(() => ({ body: Buffer.alloc(2 ** 20) }))],
  ["signature is wrong", atTcb((answer) => ({ ...answer, body: String(answer.body).replace("UpToDate", "Revoked") }))],
  ["expired on", async () => (service.collateral = await lasting(-1))],
  ["older than the host's", async () => (service.collateral = await lasting(10))],
  ["not signed by the root", async () => (service.collateral = await lasting(30, await longChain()))],
])("goes on with the old one, and says why: %s", async (cause, spoil) => {
  const old = cache(await lasting(20), DAY_MS);
  const before = readFileSync(cachePath(sandbox.dir), "utf8");
  await spoil();
  const report = await renew();
  expect(report).toMatchObject({ collateral: old, renewInMs: 600_000, problem: expect.stringContaining(cause) });
  expect(readFileSync(cachePath(sandbox.dir), "utf8")).toBe(before);
});

it("gives up on a service that hangs, and with nothing cached tries again soon", async () => {
  service.tamper = () => undefined;
  const report = await renew({ timeoutMs: 50 });
  expect(report).toMatchObject({ renewInMs: 30_000, problem: expect.stringMatching(/too long. Clients refuse/) });
  expect(report.collateral).toHaveLength(0);
  expect(existsSync(cachePath(sandbox.dir))).toBe(false);
});

it("warns of a service whose collateral is about to expire", async () => {
  service.collateral = await lasting(2);
  expect(await renew()).toMatchObject({
    collateral: serialized(service.collateral),
    problem: expect.stringContaining("refresh its cache"),
  });
});

it("serves what it cannot cache", async () => {
  mkdirSync(cachePath(sandbox.dir));
  expect(await renew()).toMatchObject({
    collateral: serialized(service.collateral),
    problem: expect.stringContaining("cannot write"),
  });
});
