// Puts the same quotes to the SDK's verifier and to the enclave's, on both of its libraries.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { create, toBinary } from "@bufbuild/protobuf";
import { EvidenceSchema, type Collateral } from "../../generated/tfaas/attestation_pb.js";
import { parseCollateral } from "../../sdk/attestation/collateral.js";
import { INTEL_ROOT } from "../../sdk/attestation/intel-root.js";
import { TCB_STATUSES } from "../../sdk/attestation/tcb.js";
import type { Engine } from "../../sdk/host/engine.js";
import { verifyQuote, type QuoteCollateral, type VerifiedQuote } from "../../sdk/index.js";
import { packageRoot } from "../../shared/package-root.js";

export interface Specimen {
  quote: Buffer;
  collateral: QuoteCollateral;
  at: Date;
}

export type Verdict = Partial<Omit<VerifiedQuote, "debug">> & { refused?: string };

/** The verdict that both give, to the letter. Every TCB status that can be accepted is. */
export async function agreedVerdict(specimen: Specimen): Promise<Verdict> {
  const verdict = await sdkVerdict(specimen);
  expect(await enclaveVerdict(specimen)).toEqual(verdict);
  // Mbed TLS refuses some forgeries at an earlier step, and so in other words.
  expect(await enclaveVerdict(specimen, "lean")).toEqual(verdict.refused ? { refused: expect.any(String) } : verdict);
  return verdict;
}

/** For damage that the two ASN.1 parsers may notice at different points. Each specimen is keyed by what was done to it. */
export async function expectAllRefused(specimens: Map<string, Specimen>): Promise<void> {
  expect(specimens.size).toBeGreaterThan(0);
  const accepted: string[] = [];
  for (const [name, specimen] of specimens) {
    if (!(await enclaveVerdict(specimen)).refused) accepted.push(`${name}, by the enclave`);
    if (!(await enclaveVerdict(specimen, "lean")).refused) accepted.push(`${name}, by the lean enclave`);
    if (!(await sdkVerdict(specimen)).refused) accepted.push(`${name}, by the SDK`);
  }
  expect(accepted).toEqual([]);
}

async function sdkVerdict({ quote, collateral, at }: Specimen): Promise<Verdict> {
  try {
    const { debug, ...verdict } = await verifyQuote(quote, collateral, { at, acceptTcb: TCB_STATUSES });
    expect(debug).toBe(false);
    return verdict;
  } catch (error) {
    const refused = /^The quote is refused: (.+?)\. [A-Z]/.exec((error as Error).message)?.[1];
    if (refused === undefined) throw error;
    return { refused };
  }
}

const DRIVERS = { v8: "tfaas-dcap-driver", lean: "tfaas-lean-dcap-driver" };

function startDriver(engine: Engine) {
  const program = join(packageRoot, "build/native/bin", DRIVERS[engine]);
  if (!existsSync(program)) throw new Error(`${program} is missing. "npm test" builds it.`);
  const child = spawn(program, { stdio: ["pipe", "pipe", "inherit"] });
  return { input: child.stdin, lines: createInterface(child.stdout)[Symbol.asyncIterator]() };
}

const drivers: Partial<Record<Engine, ReturnType<typeof startDriver>>> = {};
afterAll(() => Object.values(drivers).forEach(({ input }) => input.end()));

async function enclaveVerdict({ quote, collateral, at }: Specimen, engine: Engine = "v8"): Promise<Verdict> {
  const evidence = toBinary(EvidenceSchema, create(EvidenceSchema, { quote, collateral: parseCollateral(collateral) }));
  const driver = (drivers[engine] ??= startDriver(engine));
  driver.input.write(`${INTEL_ROOT} ${Math.floor(at.getTime() / 1000)} ${hex(evidence)}\n`);
  const { done, value } = await driver.lines.next();
  if (done) throw new Error("The enclave's verifier crashed.");
  return JSON.parse(value);
}

/** Copies of a good specimen, each with one bit flipped: in every `stride`th byte of each signed part and signature. */
export function flippedBits(good: Specimen, stride: number): Map<string, Specimen> {
  const specimens = new Map<string, Specimen>();
  const flipEach = (part: string, bytes: Buffer, put: (changed: Buffer) => Partial<Specimen>) => {
    for (let offset = bytes.length % stride; offset < bytes.length; offset += stride) {
      const changed = Buffer.from(bytes);
      changed[offset] ^= 1 << (offset % 8);
      specimens.set(`byte ${offset} of ${part}`, { ...good, ...put(changed) });
    }
  };
  const flipInCertificates = (part: string, text: string, put: (changed: string) => Partial<Specimen>) => {
    for (const { 0: base64, index } of text.matchAll(/(?<=BEGIN CERTIFICATE-----\n)[^-]+(?=\n-)/g)) {
      flipEach(`the certificate at ${index} in ${part}`, Buffer.from(base64, "base64"), (der) => {
        const lines = der.toString("base64").replace(/.{64}(?!$)/g, "$&\n");
        return put(text.slice(0, index) + lines + text.slice(index + base64.length));
      });
    }
  };

  const { quote, collateral } = good;
  const chainStart = quote.indexOf("-----BEGIN");
  flipEach("the quote", quote.subarray(0, chainStart), (start) => ({
    quote: Buffer.concat([start, quote.subarray(chainStart)]),
  }));
  flipInCertificates("the quote", quote.toString("latin1"), (text) => ({ quote: Buffer.from(text, "latin1") }));
  for (const [field, text] of Object.entries(collateral)) {
    const put = (changed: string) => ({ collateral: { ...collateral, [field]: changed } });
    const encoding = /_(crl|signature)$/.test(field) ? "hex" : "latin1";
    if (field.endsWith("_chain")) flipInCertificates(field, text, put);
    else flipEach(field, Buffer.from(text, encoding), (bytes) => put(bytes.toString(encoding)));
  }
  return specimens;
}

export function collateralAsJson(collateral: Collateral): QuoteCollateral {
  const text = (bytes: Uint8Array) => Buffer.from(bytes).toString();
  return {
    pck_crl_issuer_chain: text(collateral.pckCrlIssuerChain),
    root_ca_crl: hex(collateral.rootCaCrl),
    pck_crl: hex(collateral.pckCrl),
    tcb_info_issuer_chain: text(collateral.tcbInfoIssuerChain),
    tcb_info: text(collateral.tcbInfo),
    tcb_info_signature: hex(collateral.tcbInfoSignature),
    qe_identity_issuer_chain: text(collateral.qeIdentityIssuerChain),
    qe_identity: text(collateral.qeIdentity),
    qe_identity_signature: hex(collateral.qeIdentitySignature),
  };
}

const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");
