import { concatBytes, equalBytes } from "../protocol/bytes.js";
import { sha256, verifySignature } from "../protocol/crypto.js";
import { verifyChain } from "./certificates.js";
import type { Quote, Report } from "./quote.js";
import { refusal } from "./refusal.js";

/**
 * Follows the signatures from the root, through the platform's key and the quoting enclave, to the
 * enclave's report. Gives the fingerprint of the root that vouches for that report.
 */
export async function verifyQuoteSignatures(quote: Quote, at: Date): Promise<string> {
  const { leafKey, root } = verifyChain(quote.pckChain, at);
  if (!(await verifySignature(leafKey, quote.qeSignature, quote.qeReport.bytes))) {
    throw refusal("the quoting enclave's report is not signed by the platform's key");
  }
  if (!(await reportCommitsTo(quote.qeReport, concatBytes([quote.attestationKey, quote.qeAuthenticationData])))) {
    throw refusal("the quoting enclave does not vouch for the key that signed the quote");
  }
  const attestationKey = concatBytes([Uint8Array.of(4), quote.attestationKey]);
  if (!(await verifySignature(attestationKey, quote.signature, quote.signedBytes))) {
    throw refusal("its quote's signature is wrong");
  }
  return root;
}

/** Whether the report's data is the SHA-256 of `message`, then zeros. */
export async function reportCommitsTo(report: Report, message: Uint8Array): Promise<boolean> {
  return equalBytes(report.reportData, concatBytes([await sha256(message), new Uint8Array(32)]));
}
