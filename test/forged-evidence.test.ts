import type { Evidence } from "../generated/tfaas/attestation_pb.js";
import { connect } from "../sdk/index.js";
import { certify } from "./support/certificates.js";
import { failureOf } from "./support/failure.js";
import { fakeHost, type FakeHost } from "./support/fake-host.js";
import { FORGED_MEASUREMENT, forgeEvidence, makeChain, type Forgery } from "./support/forged-evidence.js";
import { Sandbox } from "./support/sandbox.js";

const sandbox = new Sandbox();
let host: FakeHost;
afterEach(() => host.close());
afterAll(() => sandbox.dispose());

async function callForgedHost(forgery: Partial<Forgery>, tamper?: (evidence: Evidence) => void) {
  const chain = await makeChain();
  host = await fakeHost({
    async attest(binding) {
      const evidence = await forgeEvidence(binding, { chain, ...forgery });
      tamper?.(evidence);
      return evidence;
    },
  });
  const client = await connect({ host: host.address, insecureEmulated: true, measurements: [FORGED_MEASUREMENT] });
  const output = await client.call("echo", "secret");
  await client.close();
  return { output, attestation: client.attestation };
}

async function expectRefusal(reason: string, ...forgery: Parameters<typeof callForgedHost>) {
  const error = await failureOf(callForgedHost(...forgery));
  expect(error).toMatchObject({ code: "ATTESTATION_FAILED", message: expect.stringContaining(reason) });
  await host.quiet();
  expect(host.kinds()).toEqual(["attest"]);
}

it("accepts evidence with nothing wrong, so each refusal below is for its own reason", async () => {
  expect((await callForgedHost({})).output).toBe("secret");
  expect(host.kinds()).toEqual(["attest", "authenticate", "call"]);
});

it("takes the mode from the root of trust, not from the host's word", async () => {
  const { attestation } = await callForgedHost({ claims: { mode: "sgx" } });
  expect(attestation).toMatchObject({ mode: "emulated", tcbStatus: "Emulated" });
});

describe("sends nothing but its nonce to", () => {
  it("a debug enclave", () => expectRefusal("debug enclave", { debug: true }));

  it("a realm with a council", () =>
    expectRefusal("council", { claims: { council: { keys: [new Uint8Array(65)], threshold: 1 } } }));

  it("claims of another format", () => expectRefusal("format 2", { claims: { formatVersion: 2 } }));

  it("a realm whose id is a path", () => expectRefusal("realm's id", { claims: { realm: "../../elsewhere" } }));

  it("claims that the quote does not cover", () =>
    // The bytes append `epoch = 9`.
    expectRefusal("claims are not", {}, (evidence) => (evidence.claims = Uint8Array.of(...evidence.claims, 0x20, 9))));

  it.each([
    ["the enclave's report", 48 + 128, "quote's signature is wrong"],
    ["the quoting enclave's report", 564 + 64, "not signed by the platform's key"],
    ["the attestation key's binding", 1014, "does not vouch for the key"],
  ])("a quote with a change in %s", (_, offset, reason) =>
    expectRefusal(reason, {}, (evidence) => (evidence.quote[offset] ^= 1)),
  );

  it("a platform certified by a certificate that is no authority", async () => {
    const root = await certify("Root", { ca: true });
    const other = await certify("Other platform", { issuer: root });
    const chain = [await certify("Platform", { issuer: other }), other, root];
    await expectRefusal("not a certificate authority", { chain });
  });

  it("a chain that ends in a root that did not sign it", async () => {
    const [platform, authority] = await makeChain();
    await expectRefusal("is not signed by", { chain: [platform, authority, await certify("Root", { ca: true })] });
  });

  it("a chain of one certificate", async () => {
    await expectRefusal("has length 1", { chain: [await certify("Root", { ca: true })] });
  });

  it.each<[string, [number, number]]>([
    ["has expired", [-2, -1]],
    ["is not valid yet", [1, 2]],
  ])("a platform whose certificate %s", async (_, days) => {
    const root = await certify("Root", { ca: true });
    await expectRefusal("valid only from", { chain: [await certify("Platform", { issuer: root, days }), root] });
  });
});
