import { create, toBinary } from "@bufbuild/protobuf";
import { BundleSchema, ManifestSchema, type Bundle } from "../../generated/tfaas/manifest_pb.js";
import { RecordingHeadSchema, RecordingSchema } from "../../generated/tfaas/replay_pb.js";
import { verifyPastEvidence, type PastTrust } from "../attestation/past-evidence.js";
import type { Link } from "../channel/link.js";
import { TfaasError } from "../errors.js";
import { findPastTrust, type PastTrustOptions } from "../past-trust.js";
import { concatBytes, encodeText, equalBytes } from "../protocol/bytes.js";
import { transcript, verifySignature } from "../protocol/crypto.js";
import { openManifest } from "../protocol/manifests.js";
import { formatHash, parseFunctionId } from "../protocol/names.js";
import { expectReply } from "../protocol/replies.js";
import { digestOf, FORMAT_VERSION, keptHashesOf, openChain, parse, tampered, type Chain } from "./chain.js";

/** A file is this, and then a Recording. */
const MAGIC = encodeText("tfaas-record\n");

/**
 * A function's recorded calls with the code that they ran, checked, and ready for `replay` from `tfaas/testing`.
 *
 * @example
 * const recording = await client.recording("score");
 * writeFileSync("score.record", recording.bytes, { mode: 0o600 });
 */
export interface Recording {
  /** The function's. */
  id: string;
  /** In the order in which they ended. Times are ISO 8601, by the host's clock. */
  calls: { requestId: string; hash: string; startedAt: string }[];
  /** How many older entries have made room for these. */
  trimmed: number;
  /** How many calls came faster than the host stored them. */
  dropped: number;
  /** All of it, for `loadRecording`. The enclave has signed it, and it is not encrypted. */
  bytes: Uint8Array;
}

export async function fetchRecording(link: Link, name: string): Promise<Recording> {
  const reply = await link.send({ message: { case: "readRecording", value: { name } }, readOnly: true });
  expectReply(reply, "done");
  const message = parse(RecordingSchema, reply.payload);
  const chain = openChain(message);
  for (const hash of keptHashesOf(chain)) message.bundles.push(await fetchBundle(link, name, hash));
  return summarise(chain, concatBytes([MAGIC, toBinary(RecordingSchema, message)]));
}

async function fetchBundle(link: Link, name: string, hash: Uint8Array): Promise<Bundle> {
  const code = await link.send({ message: { case: "getCode", value: { name, hash } }, readOnly: true });
  const { signedManifest } = expectReply(code, "functionInfo");
  const map = await link.send({ message: { case: "getSourceMap", value: { name, hash } }, readOnly: true });
  expectReply(map, "done");
  return create(BundleSchema, { signedManifest, code: code.payload, sourceMap: map.payload });
}

/**
 * Checks a saved recording, offline: that an enclave which `connect` would trust has signed just these calls.
 * Rejects with `INTEGRITY` if any was changed, moved or removed.
 *
 * @example
 * const recording = await loadRecording(readFileSync("score.record"));
 */
export async function loadRecording(bytes: Uint8Array, options: PastTrustOptions = {}): Promise<Recording> {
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

  const chain = openChain(message);
  const kept = keptHashesOf(chain);
  if (message.bundles.length !== kept.length) throw tampered("does not have the code that its calls ran");
  const id = parseFunctionId(chain.head.functionId, "");
  for (const [index, { signedManifest, code, sourceMap }] of message.bundles.entries()) {
    const { hash } = await openManifest(signedManifest, id, enclave.attestation.realm);
    const { codeSha256, sourceMapSha256 } = parse(ManifestSchema, signedManifest!.manifest);
    const isWhole = equalBytes(digestOf(code), codeSha256) && equalBytes(digestOf(sourceMap), sourceMapSha256);
    if (hash !== formatHash(kept[index]!) || !isWhole) throw tampered("has other code than its calls ran");
  }
  return summarise(chain, bytes);
}

/** What `Recording.bytes` holds. */
export function parseFile(bytes: Uint8Array) {
  if (equalBytes(bytes.subarray(0, MAGIC.length), MAGIC)) return parse(RecordingSchema, bytes.subarray(MAGIC.length));
  throw new TfaasError("BAD_INPUT", 'This is not a record. Give a file that "tfaas replay --save" wrote, unchanged.');
}

function summarise({ head, calls, droppedCount }: Chain, bytes: Uint8Array): Recording {
  return {
    id: head.functionId,
    calls: calls.map(({ requestId, hash, startedAtMs }) => ({
      requestId,
      hash: formatHash(hash),
      startedAt: new Date(Number(startedAtMs)).toISOString(),
    })),
    trimmed: Number(head.begin),
    dropped: droppedCount,
    bytes,
  };
}
