import { createHash, X509Certificate } from "node:crypto";
import dns from "node:dns";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { QuoteVerifier } from "@phala/dcap-qvl";
import type { Evidence } from "../generated/tfaas/attestation_pb.js";
import { nativeProgram } from "../sdk/host/programs.js";
import { verifyQuote, type ConnectOptions } from "../sdk/index.js";
import { failureOf } from "./support/failure.js";
import { fakeHost, type FakeBehaviour } from "./support/fake-host.js";
import { forgeEvidence, FORGED_MEASUREMENT, makeChain } from "./support/forged-evidence.js";
import { COUNTER, useHost } from "./support/host.js";
import { recordingRelay } from "./support/loopback.js";
import { rawChannel } from "./support/raw-channel.js";
import { collateralAsJson } from "./support/verifiers.js";

const host = useHost({ "counter.ts": COUNTER });
const INPUT = "x".repeat(50_000);
const otherHome = () => join(host.sandbox.root, "other-home");
afterEach(() => (process.env["TFAAS_HOME"] = host.sandbox.home));

async function trueEvidence(nonce?: Uint8Array): Promise<Evidence> {
  const channel = await rawChannel(host.port);
  return channel.attest(nonce).finally(() => channel.socket.destroy());
}

async function call(options: ConnectOptions): Promise<unknown> {
  return (await host.connect(options)).call("counter", INPUT);
}

/** The true enclave, seen from the wire. */
async function expectEnclaveRefused(reason: string, options: ConnectOptions) {
  const relay = await recordingRelay(host.port);
  try {
    const error = await failureOf(call({ host: relay.address, ...options }));
    expect(error).toMatchObject({ code: "ATTESTATION_FAILED", message: expect.stringContaining(reason) });
    await relay.quiet();
    expect(relay.sent().length).toBeLessThan(INPUT.length / 10);
  } finally {
    relay.close();
  }
}

async function expectImpostorRefused(reason: string, attest: FakeBehaviour["attest"], options?: ConnectOptions) {
  const impostor = await fakeHost({ attest });
  try {
    const error = await failureOf(call({ host: impostor.address, ...options }));
    expect(error).toMatchObject({ code: "ATTESTATION_FAILED", message: expect.stringContaining(reason) });
    await impostor.quiet();
    expect(impostor.kinds()).toEqual(["attest"]);
  } finally {
    impostor.close();
  }
}

it("reports what it verified", () => {
  const measurement = createHash("sha256")
    .update(readFileSync(nativeProgram("tfaas-enclave")))
    .digest("hex");
  expect(host.client.attestation).toMatchObject({
    mode: "emulated",
    engine: "v8",
    measurement,
    realm: expect.stringMatching(/^[0-9a-f]{32}$/),
    council: { keys: [], threshold: 0 },
    tenants: "anyone",
    tcbStatus: "Emulated",
  });
});

it("makes quotes and collateral that an independent verifier accepts under its root, and that never pass for Intel's", async () => {
  const { quote, collateral } = await trueEvidence();
  const root = new X509Certificate(readFileSync(join(host.sandbox.dataDir, "development-root.pem"))).raw;
  const json = collateralAsJson(collateral!);
  expect(QuoteVerifier.newWithRootCa(root).verify(Buffer.from(quote), json, Date.now() / 1000).status).toBe("UpToDate");
  await expect(verifyQuote(quote, json)).rejects.toThrow("not under Intel's root");
});

it("sends its input to the pinned measurement, through a relay that leaves TLS alone", async () => {
  const relay = await recordingRelay(host.port);
  await call({ host: relay.address, measurements: [host.client.attestation.measurement] }).finally(relay.close);
  expect(relay.sent().length).toBeGreaterThan(INPUT.length);
});

it("sends nothing to a host whose measurement is not pinned", () =>
  expectEnclaveRefused("measurement is", { measurements: ["00".repeat(32)] }));

it("sends nothing to a relay that ends TLS and forwards a true quote", () =>
  expectImpostorRefused("not made for this connection", ({ nonce }) => trueEvidence(nonce)));

it("sends nothing to a host that replays a true reply", async () => {
  const recorded = await trueEvidence();
  await expectImpostorRefused("not made for this connection", () => recorded);
});

it("sends nothing to a host that puts its own claims beside a true quote", async () => {
  const [{ quote, collateral }, chain] = [await trueEvidence(), await makeChain()];
  await expectImpostorRefused("claims are not", async (binding) => ({
    ...(await forgeEvidence(binding, { chain })),
    quote,
    collateral,
  }));
});

it("sends nothing to a loopback host under a root of its own making", async () => {
  const chain = await makeChain();
  const options = { measurements: [FORGED_MEASUREMENT] };
  await expectImpostorRefused("--insecure-emulated", (binding) => forgeEvidence(binding, { chain }), options);
});

it("still checks the measurement under insecureEmulated", async () => {
  const chain = await makeChain();
  const options = { insecureEmulated: true };
  await expectImpostorRefused("measurement is", (binding) => forgeEvidence(binding, { chain }), options);
});

it("sends nothing to an emulated host that another user started, until told to accept it", async () => {
  const key = readFileSync(join(host.sandbox.home, "provider.key"), "utf8");
  const options = { key, measurements: [host.client.attestation.measurement] };
  process.env["TFAAS_HOME"] = otherHome();
  await expectEnclaveRefused("--insecure-emulated", options);
  expect(await call({ ...options, insecureEmulated: true })).toEqual(expect.any(Number));
});

it("does not take its own host for a remote one whose name resolves to loopback", async () => {
  const { lookup } = dns;
  const resolver = jest.spyOn(dns, "lookup").mockImplementation((_, ...rest) => lookup("127.0.0.1", ...rest));
  const error = await failureOf(call({ host: `production.invalid:${host.port}` })).finally(() =>
    resolver.mockRestore(),
  );
  expect(error).toMatchObject({ code: "ATTESTATION_FAILED", message: expect.stringContaining("--insecure-emulated") });
});

it("does not adopt a local host that another user started", async () => {
  const { status, value } = await host.sandbox.json(["list"], { env: { TFAAS_HOME: otherHome() } });
  expect([status, value.error.code]).toEqual([1, "ATTESTATION_FAILED"]);
});

it("gets FUNCTION_CHANGED for a wrong --hash, and the function does not run", async () => {
  const { hash } = await host.client.describe("counter");
  const before = (await host.client.call("counter", null, { hash })) as number;
  const { status, value } = await host.sandbox.json(["invoke", "counter", "--hash", `sha256:${"0".repeat(64)}`]);
  expect([status, value.error.code]).toEqual([1, "FUNCTION_CHANGED"]);
  expect((await host.sandbox.json(["invoke", "counter", "--hash", hash])).value).toBe(before + 1);
});
