import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { ClaimsSchema, EvidenceSchema, type Claims, type Evidence } from "../../generated/tfaas/attestation_pb.js";
import { equalBytes, toHex } from "../protocol/bytes.js";
import type { Council } from "../protocol/council.js";
import { transcript, verifierOf } from "../protocol/crypto.js";
import { isRealmId, isTenant } from "../protocol/names.js";
import { appraise, reportCommitsTo } from "./dcap.js";
import { rootOf } from "./endorsements.js";
import { Flaw } from "./flaw.js";
import { approvedHistory } from "./history.js";
import { INTEL_ROOT } from "./intel-root.js";
import { checkPeriods } from "./periods.js";
import { checkRealm, checkRoot, type TrustPolicy } from "./policy.js";
import { parseQuote } from "./quote.js";
import { refusal } from "./refusal.js";
import { checkTcbAccepted } from "./tcb-policy.js";
import type { TcbStatus } from "./tcb.js";

const MAX_KNOWN = 16;
// An enclave sends the same quote, collateral and claims to all. So what their signatures show is kept, newest first.
const known: { bytes: Uint8Array; vouched: Awaited<ReturnType<typeof verifyAnew>> }[] = [];

/**
 * What a client has verified about the enclave at the other end.
 *
 * @example
 * const { mode, measurement, realm } = client.attestation;
 */
export interface Attestation {
  /** Decided by the quote's root of trust. An emulated host hides nothing from its operator. */
  readonly mode: "sgx" | "emulated";
  readonly engine: string;
  /** The runtime's identity, in hex. */
  readonly measurement: string;
  readonly realm: string;
  readonly epoch: number;
  /** The keys that may approve a new runtime. With none, the realm is never upgraded. */
  readonly council: { readonly keys: readonly string[]; readonly threshold: number };
  /** Who may deploy: `"anyone"`, a provider's id or a function's id. */
  readonly tenants: string;
  /** Intel's judgement of the platform's patches. Under any other root it is `"Emulated"`. */
  readonly tcbStatus: TcbStatus | "Emulated";
  /** Intel's security advisories that bear on the platform. */
  readonly advisoryIds: readonly string[];
  /** PEM. The root for HTTPS callers, which do not attest. Empty on the lean engine, which serves none. */
  readonly caCertificate: string;
}

export interface VerifiedEnclave {
  attestation: Attestation;
  /** The fingerprint of its root of trust. */
  root: string;
  isOwnHost: boolean;
  /** The runtime of each of its realm's epochs, oldest first. */
  history: readonly string[];
  /** The realm's HPKE key, for envelopes that any node can open. */
  envelopeKey: Uint8Array;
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
  const { claims, attestation, root, ownHosts, isSignedByNode } = await verifyClaims(evidence, policy, new Date());
  const binding = transcript("tfaas/1 channel binding", nonce, exporter);
  if (!(await isSignedByNode(evidence.channelSignature, binding))) {
    throw refusal(
      "its evidence was not made for this connection, so it is replayed, or something on the way ends TLS",
      "Reach the host directly, or through a proxy that passes TCP on unchanged.",
    );
  }
  const history = await approvedHistory(attestation, claims.approvals);
  checkRealm(policy, ownHosts, attestation, history);
  return { attestation, root, isOwnHost: ownHosts.length > 0, history, envelopeKey: claims.envelopeKey };
}

/** What an accepted platform vouches for at the time `at`. Whether to trust that realm and runtime is still open. */
export async function verifyClaims(evidence: Evidence, policy: TrustPolicy, at: Date) {
  const bytes = toBinary(EvidenceSchema, { ...evidence, channelSignature: new Uint8Array() });
  try {
    let vouched = known.find((entry) => equalBytes(entry.bytes, bytes))?.vouched;
    if (!vouched) {
      vouched = await verifyAnew(evidence, policy, at);
      if (known.unshift({ bytes, vouched }) > MAX_KNOWN) known.pop();
    }
    // All that depends on who asks, and when.
    const ownHosts = checkRoot(policy, vouched.root);
    checkPeriods(vouched.periods, at);
    checkTcbAccepted(vouched.verdict, policy.acceptTcb);
    return { ...vouched, ownHosts };
  } catch (error) {
    throw error instanceof Flaw ? refusal(error.reason, error.nextStep) : error;
  }
}

async function verifyAnew(evidence: Evidence, policy: TrustPolicy, at: Date) {
  const { report, root, verdict, periods, validUntil } = await verifyPlatform(evidence, policy, at);
  if (!(await reportCommitsTo(report, transcript("tfaas/1 claims", evidence.claims)))) {
    throw refusal("its claims are not the ones that its quote covers");
  }
  const claims = parseClaims(evidence.claims);

  // Whoever holds a development root writes its verdicts, so none of them may read as Intel's.
  const isHardware = root === INTEL_ROOT;
  const attestation: Attestation = Object.freeze({
    mode: isHardware ? "sgx" : "emulated",
    engine: claims.engine,
    measurement: report.mrenclave,
    realm: claims.realm,
    council: councilOf(claims),
    tenants: claims.tenants || "anyone",
    tcbStatus: isHardware ? verdict.tcbStatus : "Emulated",
    advisoryIds: Object.freeze(isHardware ? [...verdict.advisoryIds] : []),
    epoch: claims.epoch,
    caCertificate: claims.caCertificate,
  });
  return { claims, attestation, root, verdict, periods, validUntil, isSignedByNode: verifierOf(claims.nodeKey) };
}

async function verifyPlatform({ quote: bytes, collateral }: Evidence, policy: TrustPolicy, at: Date) {
  const quote = parseQuote(bytes);
  const root = await rootOf(quote.pckChain);
  // First, so that no collateral is read under a stranger's root.
  checkRoot(policy, root);
  if (collateral === undefined) {
    throw new Flaw(
      "it sent no collateral with its quote",
      "It has yet to fetch some. Try again, or have its operator read the host's log and check --pccs.",
    );
  }
  return { report: quote.report, root, ...(await appraise(quote, collateral, at)) };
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
  if (!isRealmId(claims.realm)) throw refusal("its realm's id is malformed");
  if (claims.tenants !== "" && !isTenant(claims.tenants)) throw refusal("its realm's tenants are malformed");
  if (claims.epoch === 0) throw refusal("its realm has no epoch");
  return claims;
}

function councilOf({ council }: Claims): Council {
  const keys = [...new Set(council?.keys.map(toHex))].sort();
  const threshold = council?.threshold ?? 0;
  const isWhole = keys.length === (council?.keys.length ?? 0) && threshold <= keys.length;
  if (!isWhole || (threshold === 0 && keys.length > 0)) throw refusal("its realm's council is malformed");
  return Object.freeze({ keys: Object.freeze(keys), threshold });
}
