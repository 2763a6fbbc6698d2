import { fromBinary } from "@bufbuild/protobuf";
import { ClaimsSchema, type Claims, type Evidence } from "../../generated/tfaas/attestation_pb.js";
import { transcript, verifySignature } from "../protocol/crypto.js";
import { applyPolicy, type TrustPolicy } from "./policy.js";
import { reportCommitsTo, verifyQuoteSignatures } from "./quote-signatures.js";
import { parseQuote } from "./quote.js";
import { refusal } from "./refusal.js";

/**
 * What a client has verified about the enclave at the other end.
 *
 * @example
 * const { mode, measurement, realm } = client.attestation;
 */
export interface Attestation {
  /** Decided by the quote's root of trust. An emulated host hides nothing from its operator. */
  readonly mode: "emulated";
  readonly engine: string;
  /** The runtime's identity, in hex. */
  readonly measurement: string;
  readonly realm: string;
  readonly epoch: number;
  /** The keys that may approve a new runtime. With none, the realm is never upgraded. */
  readonly council: { readonly keys: readonly string[]; readonly threshold: number };
  /** Who may deploy: `"anyone"`, a provider's id or a function's id. */
  readonly tenants: string;
  readonly tcbStatus: "Emulated";
  /** PEM. The root for HTTPS callers, which do not attest. */
  readonly caCertificate: string;
}

export interface VerifiedEnclave {
  attestation: Attestation;
  /** The fingerprint of its root of trust. */
  root: string;
  isOwnHost: boolean;
}

/** What ties evidence to one moment on one connection. */
export interface ChannelBinding {
  nonce: Uint8Array;
  exporter: Uint8Array;
}

export async function verifyEvidence(
  evidence: Evidence,
  { nonce, exporter }: ChannelBinding,
  policy: TrustPolicy,
): Promise<VerifiedEnclave> {
  const quote = parseQuote(evidence.quote);
  const root = await verifyQuoteSignatures(quote, new Date());
  if (quote.report.debug || quote.qeReport.debug) throw refusal("it runs a debug enclave, which its operator can read");
  const measurement = quote.report.mrenclave;
  const { isOwnHost } = applyPolicy(policy, root, measurement);

  if (!(await reportCommitsTo(quote.report, transcript("tfaas/1 claims", evidence.claims)))) {
    throw refusal("its claims are not the ones that its quote covers");
  }
  const claims = parseClaims(evidence.claims);
  const binding = transcript("tfaas/1 channel binding", nonce, exporter);
  if (!(await verifySignature(claims.nodeKey, evidence.channelSignature, binding))) {
    throw refusal(
      "its evidence was not made for this connection, so it is replayed, or something on the way ends TLS",
      "Reach the host directly, or through a proxy that passes TCP on unchanged.",
    );
  }

  const attestation: Attestation = Object.freeze({
    mode: "emulated",
    engine: claims.engine,
    measurement,
    realm: claims.realm,
    council: { keys: [], threshold: 0 },
    tenants: claims.tenants || "anyone",
    tcbStatus: "Emulated",
    epoch: claims.epoch,
    caCertificate: claims.caCertificate,
  });
  return { attestation, root, isOwnHost };
}

function parseClaims(bytes: Uint8Array): Claims {
  let claims: Claims;
  try {
    claims = fromBinary(ClaimsSchema, bytes);
  } catch {
    throw refusal("its claims are malformed");
  }
  const upgrade = "Use the version of tfaas that the host runs.";
  if (claims.formatVersion !== 1) throw refusal(`its claims have format ${claims.formatVersion}, not 1`, upgrade);
  if (!/^[0-9a-f]{32}$/.test(claims.realm)) throw refusal("its realm's id is malformed");
  // A council can move the realm's secrets to a runtime of its choice.
  if (claims.council?.keys.length) throw refusal("its realm has a council, which this version cannot pin", upgrade);
  return claims;
}
