// A council member's consent to one step of one realm, as attestation.proto defines it.
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { ApprovalSchema, type Approval } from "../../generated/tfaas/attestation_pb.js";
import { TfaasError } from "../errors.js";
import { fromHex } from "./bytes.js";
import { transcript, verifySignature } from "./crypto.js";
import type { ProviderKey } from "./provider-key.js";

const FORMAT_VERSION = 1;

export const APPROVAL_PREFIX = "tfaas-approval-1.";

/** The measurements are in hex. */
export interface Step {
  realm: string;
  from: string;
  to: string;
}

const signedPart = ({ realm, from, to }: Approval) => transcript("tfaas/1 approval", realm, from, to);

export async function approve({ realm, from, to }: Step, key: ProviderKey): Promise<Approval> {
  const approval = create(ApprovalSchema, {
    formatVersion: FORMAT_VERSION,
    realm,
    from: fromHex(from),
    to: fromHex(to),
    publicKey: key.publicKey,
  });
  approval.signature = await key.sign(signedPart(approval));
  return approval;
}

/** Whether its own key signed it. Whose key that is, is for the caller to check. */
export async function isSigned(approval: Approval): Promise<boolean> {
  if (approval.formatVersion !== FORMAT_VERSION) return false;
  return verifySignature(approval.publicKey, approval.signature, signedPart(approval));
}

/** One line, which is no secret. */
export function formatApproval(approval: Approval): string {
  return APPROVAL_PREFIX + base64Encode(toBinary(ApprovalSchema, approval), "url");
}

/** `origin` names the line's source in errors. */
export async function parseApproval(line: string, origin: string): Promise<Approval> {
  const text = line.trim();
  if (!text.startsWith(APPROVAL_PREFIX)) {
    const nextStep = `It must hold the line that "tfaas host approve" prints, which starts with "${APPROVAL_PREFIX}".`;
    throw new TfaasError("BAD_INPUT", `${origin} is not an approval that this version of tfaas can read. ${nextStep}`);
  }
  try {
    const approval = fromBinary(ApprovalSchema, base64Decode(text.slice(APPROVAL_PREFIX.length)));
    if (await isSigned(approval)) return approval;
  } catch {
    // It gets the same words as a wrong signature.
  }
  throw new TfaasError("BAD_INPUT", `${origin} is damaged or cut short. Copy the whole approval again.`);
}
