// The same rule as has_approved_past, in enclave/identity/council.cc.
import type { Approval, Claims } from "../../generated/tfaas/attestation_pb.js";
import { isSigned, type Step } from "../protocol/approvals.js";
import { toHex } from "../protocol/bytes.js";
import type { Attestation } from "./evidence.js";

/**
 * The runtime of each of a realm's epochs, oldest first, and so ending in the present one.
 * Undefined unless its council has approved every step, each with as many different keys as its threshold.
 */
export async function approvedHistory(
  { realm, council, epoch, measurement }: Attestation,
  approvals: Claims["approvals"],
): Promise<string[] | undefined> {
  const { keys, threshold } = council;
  if ((epoch > 1 && threshold === 0) || approvals.length !== (epoch - 1) * threshold) return undefined;
  const history = [measurement];
  for (let end = approvals.length, to = measurement; end > 0; end -= threshold) {
    const ofStep = approvals.slice(end - threshold, end);
    const step = { realm, from: toHex(ofStep[0]?.from ?? new Uint8Array()), to };
    const members = new Set(ofStep.map(({ publicKey }) => toHex(publicKey)).filter((key) => keys.includes(key)));
    const verdicts = await Promise.all(ofStep.map((approval) => approves(approval, step)));
    if (members.size < threshold || verdicts.includes(false)) return undefined;
    history.unshift((to = step.from));
  }
  return history;
}

async function approves(approval: Approval, { realm, from, to }: Step): Promise<boolean> {
  return approval.realm === realm && toHex(approval.from) === from && toHex(approval.to) === to && isSigned(approval);
}
