import type { Evidence } from "../generated/tfaas/attestation_pb.js";
import { connect, type ConnectOptions } from "../sdk/index.js";
import { failureOf } from "./support/failure.js";
import { fakeHost, type FakeHost } from "./support/fake-host.js";
import { platformLevel } from "./support/forged-collateral.js";
import { FORGED_MEASUREMENT, forgeEvidence, makeChain, type Forgery } from "./support/forged-evidence.js";
import { Sandbox } from "./support/sandbox.js";

// No test has Intel's key, so one that needs hardware puts its own root in Intel's place.
jest.mock("../sdk/attestation/intel-root.js", () => ({ INTEL_ROOT: "" }));
const intel = jest.requireMock("../sdk/attestation/intel-root.js");

const sandbox = new Sandbox();
let host: FakeHost;
afterEach(() => host.close());
afterAll(() => sandbox.dispose());

interface Scene extends Partial<Forgery> {
  isHardware?: boolean;
  options?: ConnectOptions;
}

async function callForgedHost({ isHardware, options, ...forgery }: Scene, tamper?: (evidence: Evidence) => void) {
  const chain = await makeChain();
  intel.INTEL_ROOT = isHardware ? chain.fingerprint : "";
  host = await fakeHost({
    async attest(binding) {
      const evidence = await forgeEvidence(binding, { chain, ...forgery });
      tamper?.(evidence);
      return evidence;
    },
  });
  const client = await connect({
    host: host.address,
    insecureEmulated: !isHardware,
    measurements: [FORGED_MEASUREMENT],
    ...options,
  });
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

const judged = (tcbStatus: string): Scene => ({
  collateral: { tcbInfo: { tcbLevels: [platformLevel(tcbStatus, { advisoryIDs: ["INTEL-SA-00615"] })] } },
});

it("shows no verdict of a development root as Intel's", async () => {
  const { attestation } = await callForgedHost({ ...judged("OutOfDate"), options: { acceptTcb: ["OutOfDate"] } });
  expect(attestation).toMatchObject({ mode: "emulated", tcbStatus: "Emulated", advisoryIds: [] });
});

describe("under Intel's root", () => {
  it("accepts a patched platform with no insecure option", async () => {
    const { output, attestation } = await callForgedHost({ isHardware: true });
    expect(output).toBe("secret");
    expect(attestation).toMatchObject({ mode: "sgx", tcbStatus: "UpToDate", advisoryIds: [] });
  });

  it("still checks the measurement", () =>
    expectRefusal("measurement is", { isHardware: true, options: { measurements: undefined } }));

  it("refuses a platform that needs hardening, which insecureEmulated does not excuse", () =>
    expectRefusal("--accept-tcb SWHardeningNeeded", {
      ...judged("SWHardeningNeeded"),
      isHardware: true,
      options: { insecureEmulated: true, acceptTcb: ["OutOfDate"] },
    }));

  it("accepts that platform when told to, and shows its status", async () => {
    const options: ConnectOptions = { acceptTcb: ["SWHardeningNeeded"] };
    const { attestation } = await callForgedHost({ ...judged("SWHardeningNeeded"), isHardware: true, options });
    expect(attestation).toMatchObject({ mode: "sgx", tcbStatus: "SWHardeningNeeded", advisoryIds: ["INTEL-SA-00615"] });
  });
});

describe("sends nothing but its nonce to", () => {
  it("a debug enclave", () => expectRefusal("debug enclave", { debug: true }));

  it("claims of another format", () => expectRefusal("format 2", { claims: { formatVersion: 2 } }));

  it("a realm whose id is a path", () => expectRefusal("realm's id", { claims: { realm: "../../elsewhere" } }));

  it("claims that the quote does not cover", () =>
    // The bytes append `epoch = 9`.
    expectRefusal("claims are not", {}, (evidence) => (evidence.claims = Uint8Array.of(...evidence.claims, 0x20, 9))));

  it("a quote with a changed report", () =>
    expectRefusal("quote's signature is wrong", {}, (evidence) => (evidence.quote[48 + 128] ^= 1)));

  it("a quote with no collateral", () => expectRefusal("no collateral", {}, (evidence) => delete evidence.collateral));

  it("a quote with expired collateral", () =>
    expectRefusal("the PCK CRL expired on", { collateral: { pckCrl: { days: [-2, -1] } } }));

  it("an outdated platform, though emulated", () => expectRefusal("TCB status is OutOfDate", judged("OutOfDate")));
});
