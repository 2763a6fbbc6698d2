import { readFileSync } from "node:fs";
import { join } from "node:path";
import { applyPolicy, INTEL_ROOT } from "../sdk/attestation/policy.js";
import { verifyQuoteSignatures } from "../sdk/attestation/quote-signatures.js";
import { parseQuote } from "../sdk/attestation/quote.js";
import { toHex } from "../sdk/protocol/bytes.js";
import { externalCases } from "./support/cases.js";

const { folder, suite } = externalCases("quotes");

function load(name: string) {
  const expected = JSON.parse(readFileSync(join(folder, name, "expected.json"), "utf8"));
  return { bytes: readFileSync(join(folder, name, "quote.bin")), expected, at: new Date(expected.at) };
}

suite("quotes from real SGX machines", () => {
  const names = ["phala-sgx", "mobilecoin-stale-crl", "signal-cdsi", "signal-svr2"];

  it.each(names)("reads %s, and follows its signatures to Intel's root", async (name) => {
    const { bytes, expected, at } = load(name);
    const quote = parseQuote(bytes);
    const { mrenclave, mrsigner, isvProdId, isvSvn, debug, reportData } = quote.report;
    expect(expected).toMatchObject({ mrenclave, mrsigner, isvProdId, isvSvn, debug, reportData: toHex(reportData) });
    expect(await verifyQuoteSignatures(quote, at)).toBe(INTEL_ROOT);
  });

  it("refuses a flipped bit anywhere before the certificates", async () => {
    const { bytes, at } = load("signal-cdsi");
    for (let offset = 0; offset < bytes.indexOf("-----BEGIN"); offset += 3) {
      const changed = Buffer.from(bytes);
      changed[offset] ^= 1 << (offset % 8);
      const verify = async () => verifyQuoteSignatures(parseQuote(changed), at);
      await expect(verify()).rejects.toMatchObject({ code: "ATTESTATION_FAILED" });
    }
  });

  it("refuses a quote cut short at any length", () => {
    const { bytes } = load("phala-sgx");
    for (let length = 0; length < bytes.length; length += 7) {
      expect(() => parseQuote(bytes.subarray(0, length))).toThrow("cut short");
    }
  });

  it("refuses a chain outside its dates", async () => {
    const quote = parseQuote(load("phala-sgx").bytes);
    await expect(verifyQuoteSignatures(quote, new Date("2060-01-01"))).rejects.toThrow("valid only from");
  });

  it("refuses a TDX quote as not SGX", () => {
    expect(() => parseQuote(load("phala-tdx").bytes)).toThrow("not from an SGX enclave");
  });

  it("never takes hardware for emulation, whatever the options", async () => {
    const { bytes, expected, at } = load("signal-svr2");
    const root = await verifyQuoteSignatures(parseQuote(bytes), at);
    const policy = {
      ownHosts: [],
      insecureEmulated: true,
      shippedMeasurements: [],
      measurements: [expected.mrenclave],
    };
    expect(() => applyPolicy(policy, root, expected.mrenclave)).toThrow("cannot verify hardware");
  });
});
