// All that a receipt proves by itself: who signed it, and with its salt, what is sealed in it.
import { fromBinary } from "@bufbuild/protobuf";
import { base64Decode } from "@bufbuild/protobuf/wire";
import { EvidenceSchema, type Evidence } from "../../generated/tfaas/attestation_pb.js";
import { verifyPastEvidence, type PastEnclave, type PastTrust } from "../attestation/past-evidence.js";
import { decodeText, fromHex } from "../protocol/bytes.js";
import { transcript, unseal, verifySignature } from "../protocol/crypto.js";
import { canonicalJson } from "./canonical-json.js";
import { parseReceipt, refuseReceipt, type Details, type Receipt } from "./format.js";

// Half of P-256's order. Anyone can turn (r, s) into (r, -s), so only the lower counts.
const LARGEST_S = "7fffffff800000007fffffffffffffffde737d56d38bcf4279dce5617e3192a8";

export interface OpenedReceipt {
  receipt: Receipt;
  enclave: PastEnclave;
  /** Undefined if the salt has been removed. */
  secrets: { salt: Uint8Array; details: Details } | undefined;
}

export async function openReceipt(json: unknown, trust: PastTrust): Promise<OpenedReceipt> {
  const receipt = parseReceipt(json);
  const { signature, salt, ...signed } = receipt;
  const enclave = await verifyPastEvidence(evidenceOf(receipt), new Date(receipt.time), trust, "The receipt");
  const message = transcript("tfaas/1 receipt", canonicalJson(signed) ?? "");
  if (signature.slice(64) > LARGEST_S || !(await verifySignature(enclave.nodeKey, fromHex(signature), message))) {
    throw refuseReceipt("its signature does not match, so a field was changed after the enclave signed it");
  }
  return { receipt, enclave, secrets: salt === undefined ? undefined : await openSealed(receipt, fromHex(salt)) };
}

function evidenceOf({ evidence }: Receipt): Evidence {
  try {
    return fromBinary(EvidenceSchema, base64Decode(evidence));
  } catch {
    throw refuseReceipt("its evidence is malformed");
  }
}

async function openSealed({ sealed }: Receipt, salt: Uint8Array): Promise<OpenedReceipt["secrets"]> {
  try {
    const text = decodeText(await unseal(salt, "tfaas/1 receipt details", base64Decode(sealed)));
    return { salt, details: JSON.parse(text) as Details };
  } catch {
    throw refuseReceipt("its salt is not the one that it was made with", "Restore the salt, or remove that field.");
  }
}
