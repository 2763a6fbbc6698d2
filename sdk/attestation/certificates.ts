// All of the verifier's X.509, and its only use of Node.
import { createHash, X509Certificate } from "node:crypto";
import { concatBytes } from "../protocol/bytes.js";
import { refusal } from "./refusal.js";

const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
// The platform's certificate, Intel's intermediate authority, and the root.
const MAX_CHAIN_LENGTH = 3;

export interface VerifiedChain {
  /** An uncompressed P-256 point. */
  leafKey: Uint8Array;
  /** The root's fingerprint. Whether to trust that root is for the caller to decide. */
  root: string;
}

/** SHA-256 of a certificate's DER, in hex. */
export function fingerprintOf(pem: string): string {
  return createHash("sha256").update(new X509Certificate(pem).raw).digest("hex");
}

/** Checks that each certificate is valid at `at` and issued by the next, up to a self-signed root. */
export function verifyChain(pem: string, at: Date): VerifiedChain {
  const chain = (pem.match(PEM_CERTIFICATE) ?? []).map(parseCertificate);
  const [leaf] = chain;
  const root = chain.at(-1);
  if (leaf === undefined || root === undefined || leaf === root || chain.length > MAX_CHAIN_LENGTH) {
    throw refusal(`its quote's certificate chain has length ${chain.length}, not 2 or ${MAX_CHAIN_LENGTH}`);
  }
  for (const [index, certificate] of chain.entries()) {
    const issuer = chain[index + 1] ?? root;
    checkDates(certificate, at);
    if (!issuer.ca) throw refusal(`${nameOf(issuer)} in its quote is not a certificate authority`);
    if (!certificate.checkIssued(issuer) || !certificate.verify(issuer.publicKey)) {
      throw refusal(`${nameOf(certificate)} in its quote is not signed by ${nameOf(issuer)}`);
    }
  }
  const { x = "", y = "" } = leaf.publicKey.export({ format: "jwk" });
  const leafKey = concatBytes([Uint8Array.of(4), Buffer.from(x, "base64url"), Buffer.from(y, "base64url")]);
  return { leafKey, root: fingerprintOf(root.toString()) };
}

function parseCertificate(pem: string): X509Certificate {
  try {
    const certificate = new X509Certificate(pem);
    if (certificate.publicKey.asymmetricKeyDetails?.namedCurve === "prime256v1") return certificate;
  } catch {
    throw refusal("its quote holds a malformed certificate");
  }
  throw refusal("its quote holds a certificate whose key is not P-256");
}

function checkDates(certificate: X509Certificate, at: Date): void {
  const { validFrom, validTo } = certificate;
  if (new Date(validFrom) <= at && at <= new Date(validTo)) return;
  throw refusal(
    `${nameOf(certificate)} in its quote is valid only from ${validFrom} to ${validTo}`,
    "Check this machine's clock.",
  );
}

function nameOf(certificate: X509Certificate): string {
  return JSON.stringify(/^CN=(.*)$/m.exec(certificate.subject)?.[1] ?? "a certificate");
}
