// A client remembers what an enclave's signatures showed. That must spare it nothing but those signatures.
import type { Evidence } from "../generated/tfaas/attestation_pb.js";
import { verifyClaims, verifyEvidence } from "../sdk/attestation/evidence.js";
import type { TrustPolicy } from "../sdk/attestation/policy.js";
import { parseTrustOptions } from "../sdk/attestation/trust-options.js";
import { platformLevel } from "./support/forged-collateral.js";
import { FORGED_MEASUREMENT, forgeEvidence, makeChain } from "./support/forged-evidence.js";

const binding = { nonce: new Uint8Array(32).fill(1), exporter: new Uint8Array(32).fill(2) };
const options = { insecureEmulated: true, measurements: [FORGED_MEASUREMENT], acceptTcb: ["OutOfDate"] } as const;
const policy: TrustPolicy = { ...parseTrustOptions(options, undefined), ownHosts: [], pin: undefined };
const refusal = (reason: string) => ({ code: "ATTESTATION_FAILED", message: expect.stringContaining(reason) });
let evidence: Evidence;

beforeAll(async () => {
  const collateral = { tcbInfo: { tcbLevels: [platformLevel("OutOfDate")] } };
  evidence = await forgeEvidence(binding, { chain: await makeChain(), collateral });
  await verifyEvidence(evidence, binding, policy);
});

it("verifies only the connection's own signature the second time", async () => {
  const verify = jest.spyOn(crypto.subtle, "verify");
  await verifyEvidence(evidence, binding, policy);
  expect(verify).toHaveBeenCalledTimes(1);
  verify.mockRestore();
});

it("refuses it on another connection", async () => {
  const other = { ...binding, exporter: new Uint8Array(32) };
  await expect(verifyEvidence(evidence, other, policy)).rejects.toMatchObject(refusal("not made for this connection"));
});

it.each([
  [{ insecureEmulated: false }, "neither SGX hardware"],
  [{ acceptTcb: [] }, "OutOfDate"],
  [{ measurements: ["0".repeat(64)] }, "measurement"],
])("refuses it for a caller with %j", async (narrower, reason) => {
  await expect(verifyEvidence(evidence, binding, { ...policy, ...narrower })).rejects.toMatchObject(refusal(reason));
});

it("refuses it once its collateral has expired", async () => {
  await expect(verifyClaims(evidence, policy, new Date("2199-01-01"))).rejects.toMatchObject(refusal("expired"));
});

it("does not take other claims, another quote or other collateral for it", async () => {
  const spoil = (bytes: Uint8Array, at: number) => bytes.map((byte, index) => (index === at ? byte ^ 1 : byte));
  for (const change of [
    { claims: spoil(evidence.claims, 10) },
    { quote: spoil(evidence.quote, 200) },
    { collateral: { ...evidence.collateral, tcbInfoSignature: spoil(evidence.collateral.tcbInfoSignature, 10) } },
  ]) {
    await expect(verifyEvidence({ ...evidence, ...change }, binding, policy)).rejects.toMatchObject(refusal(""));
  }
});
