import { ManifestSchema } from "../../generated/tfaas/manifest_pb.js";
import { RecordingHeadSchema } from "../../generated/tfaas/replay_pb.js";
import { verifyPastEvidence, type PastTrust } from "../attestation/past-evidence.js";
import { TfaasError } from "../errors.js";
import { findPastTrust, type PastTrustOptions } from "../past-trust.js";
import { equalBytes } from "../protocol/bytes.js";
import { sha256, transcript, verifySignature } from "../protocol/crypto.js";
import { openManifest } from "../protocol/manifests.js";
import { formatHash, parseFunctionId } from "../protocol/names.js";
import { checkOptionNames, TRUST_OPTIONS } from "../protocol/options.js";
import { keptHashesOf, openChain, parse, tampered } from "./chain.js";
import { parseFile, summarise, type Recording } from "./recording.js";

const FORMAT_VERSION = 1;

/**
 * Checks a saved recording, offline: that an enclave which `connect` would trust has signed just these calls.
 * Rejects with `INTEGRITY` if any was changed, moved or removed.
 *
 * @example
 * const recording = await loadRecording(readFileSync("score.record"));
 */
export async function loadRecording(bytes: Uint8Array, options: PastTrustOptions = {}): Promise<Recording> {
  checkOptionNames("loadRecording()", options, TRUST_OPTIONS, '{ host: "prod.example" }');
  return checkRecording(bytes, findPastTrust(options));
}

export async function checkRecording(bytes: Uint8Array, trust: PastTrust): Promise<Recording> {
  const message = parseFile(bytes);
  if (!message.evidence) throw tampered("is damaged, or cut short");
  const { formatVersion, readAtMs } = parse(RecordingHeadSchema, message.head);
  if (formatVersion > FORMAT_VERSION) throw new TfaasError("BAD_INPUT", "The record is of a newer tfaas. Upgrade.");
  const readAt = new Date(Number(readAtMs));
  const enclave = await verifyPastEvidence(message.evidence, readAt, trust, "The record");
  if (!(await verifySignature(enclave.nodeKey, message.signature, transcript("tfaas/1 recording", message.head))))
    throw tampered("is not what the enclave signed");

  const chain = await openChain(message);
  const kept = keptHashesOf(chain);
  if (message.bundles.length !== kept.length) throw tampered("does not have the code that its calls ran");
  const id = parseFunctionId(chain.head.functionId, "");
  for (const [index, { signedManifest, code, sourceMap }] of message.bundles.entries()) {
    const { hash } = await openManifest(signedManifest, id, enclave.attestation.realm);
    const { codeSha256, sourceMapSha256 } = parse(ManifestSchema, signedManifest!.manifest);
    const isWhole = equalBytes(await sha256(code), codeSha256) && equalBytes(await sha256(sourceMap), sourceMapSha256);
    if (hash !== formatHash(kept[index]!) || !isWhole) throw tampered("has other code than its calls ran");
  }
  return summarise(chain, bytes);
}
