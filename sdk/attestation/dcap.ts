// The whole verifier, for hardware and emulation alike. enclave/dcap/ makes the same checks, in the same words.
import { toBinary } from "@bufbuild/protobuf";
import { CollateralSchema, type Collateral } from "../../generated/tfaas/attestation_pb.js";
import { concatBytes, equalBytes, toHex } from "../protocol/bytes.js";
import { sha256, verifySignature } from "../protocol/crypto.js";
import { verifyEndorsements, type Endorsements } from "./endorsements.js";
import { Flaw } from "./flaw.js";
import { checkPeriods, type Period } from "./periods.js";
import type { Quote, Report } from "./quote.js";
import { judgeTcb, type TcbVerdict } from "./tcb.js";

const MAX_REMEMBERED = 16;
// Certificates are most of the work, and a host sends the same ones for weeks. In order of last use.
const remembered = new Map<string, Endorsements>();

interface Appraisal {
  verdict: TcbVerdict;
  /** Nothing else in it depends on the time. */
  periods: readonly Period[];
  /** When the first of the certificates and documents behind it expires. */
  validUntil: Date;
}

/**
 * Follows the signatures from the quote's own root to the enclave's report, and judges the platform at the time `at`.
 * Whether to trust that root, and whether to accept that judgement, is for the caller to decide.
 */
export async function appraise(quote: Quote, collateral: Collateral, at: Date): Promise<Appraisal> {
  const endorsements = await endorsementsFor(quote.pckChain, collateral);
  checkPeriods(endorsements.periods, at);
  if (!(await verifySignature(endorsements.pckKey, quote.qeSignature, quote.qeReport.bytes))) {
    throw new Flaw("the quoting enclave's report is not signed by the platform's key");
  }
  if (!(await reportCommitsTo(quote.qeReport, concatBytes([quote.attestationKey, quote.qeAuthenticationData])))) {
    throw new Flaw("the quoting enclave does not vouch for the key that signed the quote");
  }
  const attestationKey = concatBytes([Uint8Array.of(4), quote.attestationKey]);
  if (!(await verifySignature(attestationKey, quote.signature, quote.signedBytes))) {
    throw new Flaw("the quote's signature is wrong");
  }
  if (quote.report.debug || quote.qeReport.debug) {
    throw new Flaw("the quote is from a debug enclave, which its operator can read", "No option accepts that.");
  }
  const validUntil = new Date(Math.min(...endorsements.periods.map(({ until }) => until.getTime())));
  return { verdict: judgeTcb(endorsements, quote.qeReport), periods: endorsements.periods, validUntil };
}

/** Whether the report's data is the SHA-256 of `message`, then zeros. */
export async function reportCommitsTo(report: Report, message: Uint8Array): Promise<boolean> {
  return equalBytes(report.reportData, concatBytes([await sha256(message), new Uint8Array(32)]));
}

async function endorsementsFor(pckChain: Uint8Array, collateral: Collateral): Promise<Endorsements> {
  const digests = await Promise.all([pckChain, toBinary(CollateralSchema, collateral)].map(sha256));
  const key = toHex(concatBytes(digests));
  const endorsements = remembered.get(key) ?? (await verifyEndorsements(pckChain, collateral));
  remembered.delete(key);
  remembered.set(key, endorsements);
  for (const stale of [...remembered.keys()].slice(0, -MAX_REMEMBERED)) remembered.delete(stale);
  return endorsements;
}
