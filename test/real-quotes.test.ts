import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { verify as peerVerify } from "@phala/dcap-qvl";
import { build } from "esbuild";
import { packageRoot } from "../shared/package-root.js";
import { externalCases } from "./support/cases.js";
import { Sandbox } from "./support/sandbox.js";
import { agreedVerdict, expectAllRefused, flippedBits } from "./support/verifiers.js";

const { folder, suite } = externalCases("quotes");

function load(name: string) {
  const read = (file: string) => readFileSync(join(folder, name, file));
  const { at, debug, ...expected } = JSON.parse(read("expected.json").toString());
  const collateral = JSON.parse(read("collateral.json").toString());
  return { quote: read("quote.bin"), collateral, at: new Date(at), debug, expected };
}

suite("quotes from real SGX machines, in both verifiers", () => {
  it.each(["phala-sgx", "signal-cdsi", "signal-svr2"])("%s gives what an independent verifier does", async (name) => {
    const specimen = load(name);
    const verdict = await agreedVerdict(specimen);
    expect(verdict).toMatchObject(specimen.expected);
    const { status, advisory_ids } = peerVerify(specimen.quote, specimen.collateral, specimen.at.getTime() / 1000);
    expect([verdict.tcbStatus, verdict.advisoryIds]).toEqual([status, advisory_ids]);
  });

  it("verifies one with a browser's globals, and none of Node's", async () => {
    const entryPoints = [join(packageRoot, "sdk/attestation/verify-quote.ts")];
    const { outputFiles } = await build({ entryPoints, bundle: true, globalName: "sdk", write: false });
    const { quote, collateral, at, expected } = load("phala-sgx");
    const options = `{ at: new Date(${at.getTime()}), acceptTcb: ["${expected.tcbStatus}"] }`;
    const script = `${outputFiles[0].text}; sdk.verifyQuote(Uint8Array.from(quote), collateral, ${options})`;
    const globals = { crypto, TextEncoder, TextDecoder, atob, btoa, quote: [...quote], collateral };
    expect(await runInNewContext(script, globals)).toMatchObject(expected);
  });

  it("refuses the one whose CRL is stale", async () => {
    expect((await agreedVerdict(load("mobilecoin-stale-crl"))).refused).toMatch("the PCK CRL expired on 2023-05-21");
  });

  it("refuses a TDX quote as not SGX", async () => {
    expect(await agreedVerdict(load("phala-tdx"))).toEqual({ refused: "the quote is from TDX, not SGX" });
  });

  it("refuses a flipped bit in any signed part", () => expectAllRefused(flippedBits(load("phala-sgx"), 61)));

  it("refuses a quote that is cut short", async () => {
    const good = load("signal-cdsi");
    for (let length = 0; length < good.quote.length; length += 431) {
      expect((await agreedVerdict({ ...good, quote: good.quote.subarray(0, length) })).refused).toMatch("cut short");
    }
  });

  it("refuses collateral that has expired", async () => {
    const late = { ...load("signal-cdsi"), at: new Date("2026-08-23") };
    expect(await agreedVerdict(late)).toEqual({ refused: "the PCK CRL expired on 2026-08-22T22:07:20Z" });
  });

  it.each([
    ["pck_crl", "signal-cdsi", "the PCK CRL is that of another authority"],
    ["tcb_info", "signal-cdsi", "the TCB info is for another platform"],
    ["tcb_info", "phala-tdx", "the TCB info is not for SGX"],
    ["qe_identity", "phala-tdx", "the QE identity is not for SGX"],
  ])("refuses the %s of %s, though Intel signed it", async (part, other, cause) => {
    const good = load("phala-sgx");
    const foreign = Object.entries(load(other).collateral).filter(([field]) => field.startsWith(part));
    const collateral = { ...good.collateral, ...Object.fromEntries(foreign) };
    expect((await agreedVerdict({ ...good, collateral })).refused).toMatch(cause);
  });
});

suite("tfaas verify quote, on a real quote", () => {
  let sandbox: Sandbox;
  beforeAll(() => void (sandbox = new Sandbox()));
  afterAll(() => sandbox.dispose());

  const inCase = (file: string) => join(folder, "signal-svr2", file);
  const verify = (...args: string[]) =>
    sandbox.json(["verify", "quote", inCase("quote.bin"), "--collateral", inCase("collateral.json"), ...args]);

  it("prints what it verified once the status is accepted", async () => {
    const { at, debug, expected } = load("signal-svr2");
    const outcome = await verify("--at", at.toISOString(), "--accept-tcb", "OutOfDate,SWHardeningNeeded");
    expect(outcome).toMatchObject({ status: 0, value: { ...expected, debug } });
  });

  it("exits 1 for a status that is not accepted", async () => {
    const { status, value } = await verify("--at", load("signal-svr2").at.toISOString());
    expect([status, value.error.code]).toEqual([1, "ATTESTATION_FAILED"]);
    expect(value.error.message).toMatch(/SWHardeningNeeded \(INTEL-SA-00615\).*--accept-tcb SWHardeningNeeded/);
  });
});
