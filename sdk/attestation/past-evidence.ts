// Evidence that was stored beside something that its node key signed, judged offline by the rules of a connection.
import type { Evidence } from "../../generated/tfaas/attestation_pb.js";
import { TfaasError } from "../errors.js";
import type { FunctionPins } from "../lock/format.js";
import { changesSince, formatChanges } from "./continuity.js";
import { verifyClaims, type Attestation } from "./evidence.js";
import { approvedHistory } from "./history.js";
import { checkRealm, type Pin, type TrustPolicy } from "./policy.js";
import { Refusal } from "./refusal.js";

type HostPin = Pin & { functions?: FunctionPins };

/** What to accept when there is no address by which to pick a pin. */
export interface PastTrust extends Omit<TrustPolicy, "pin"> {
  /** The evidence is held to the one with its realm. */
  pins: readonly HostPin[];
  /** Whose evidence may be of a realm that none of `pins` has. */
  unpinned: "anyone" | "own hosts" | "nobody";
}

export interface PastEnclave {
  attestation: Attestation;
  /** Signs for this run of the enclave. */
  nodeKey: Uint8Array;
  /** When its collateral expires, or did. Nothing is known of the platform after that. */
  collateralExpiresAt: Date;
  /** The lock's entry for its realm. */
  pin: HostPin | undefined;
}

/**
 * Verifies `evidence` as of `at`. That proves nothing until the caller has checked the node key's signature over what
 * came with it, which must cover `at`. `subject` starts an error's message, as "The receipt" does.
 */
export async function verifyPastEvidence(
  evidence: Evidence,
  at: Date,
  trust: PastTrust,
  subject: string,
): Promise<PastEnclave> {
  try {
    // An invalid date compares as within every period.
    if (Number.isNaN(at.getTime())) throw new Refusal("it gave no valid date", undefined);
    const { claims, attestation, ownHosts, validUntil } = await verifyClaims(
      evidence,
      { ...trust, pin: undefined },
      at,
    );
    const history = await approvedHistory(attestation, claims.approvals);
    const pin = pinFor(attestation, history, trust, ownHosts.length > 0);
    // Only the latest runtime of a host of one's own is on record, and its root could vouch for that one anyway.
    const own = ownHosts.map(({ root }) => ({ root, measurement: attestation.measurement }));
    checkRealm({ ...trust, pin: pin && asOf(attestation, pin) }, own, attestation, history);
    return { attestation, nodeKey: claims.nodeKey, collateralExpiresAt: validUntil, pin };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const nextStep = error.nextStep ?? "Get it again from its source.";
    const message = `${subject} is refused, as the host that it names is not trusted: ${error.reason}. ${nextStep}`;
    throw new TfaasError("ATTESTATION_FAILED", message);
  }
}

function pinFor(
  attested: Attestation,
  history: readonly string[] | undefined,
  { pins, unpinned }: PastTrust,
  isOwnHost: boolean,
): HostPin | undefined {
  const pin = pins.find(({ realm }) => realm === attested.realm);
  if (pin === undefined) {
    if (unpinned === "anyone" || (unpinned === "own hosts" && isOwnHost)) return undefined;
    const pinned = pins.map(({ host, source }) => `${host} in ${source}`).join(", nor of ") || "any host in the lock";
    const nextStep = "If another host is meant to have made it, name that one with --host (host in the SDK).";
    throw new Refusal(`its realm, ${attested.realm}, is not that of ${pinned}`, nextStep);
  }
  const changes = changesSince(asOf(attested, pin), attested, history);
  if (changes.length === 0) return pin;
  const nextStep = `No honest realm changes these:${formatChanges(changes, "pinned")}`;
  throw new Refusal(`it is not what ${pin.source} pins for ${pin.host}`, nextStep);
}

// A lock knows nothing of the epochs before its own. Their runtimes must still be shipped, named or approved.
function asOf({ epoch, measurement }: Attestation, pin: Pin): Pin {
  return epoch < pin.epoch ? { ...pin, epoch, measurement } : pin;
}
