// Opens a Recording of proto/tfaas/replay.proto, and checks all of it against its head.
import { fromBinary, type DescMessage, type MessageShape } from "@bufbuild/protobuf";
import {
  RecordedCallSchema,
  RecordingEntrySchema,
  RecordingHeadSchema,
  type RecordedCall,
  type Recording as RecordingMessage,
  type RecordingHead,
} from "../../generated/tfaas/replay_pb.js";
import { TfaasError } from "../errors.js";
import { equalBytes, toHex } from "../protocol/bytes.js";
import { sha256 } from "../protocol/crypto.js";

export interface Chain {
  head: RecordingHead;
  calls: RecordedCall[];
  droppedCount: number;
}

/** `flaw` completes "The record …". */
export function tampered(flaw: string): TfaasError {
  const nextStep = "If it is a file, save it again. If it came from the host, ask the operator about its store.";
  return new TfaasError("INTEGRITY", `The record ${flaw}. ${nextStep}`);
}

export function parse<Schema extends DescMessage>(schema: Schema, bytes: Uint8Array): MessageShape<Schema> {
  try {
    return fromBinary(schema, bytes);
  } catch {
    throw tampered("is damaged, or cut short");
  }
}

export async function openChain({ head: headBytes, entries }: RecordingMessage): Promise<Chain> {
  const head = parse(RecordingHeadSchema, headBytes);
  const count = head.end - head.begin;
  if (BigInt(entries.length) !== count) throw tampered(`has ${entries.length} entries, but the enclave kept ${count}`);
  const chain: Chain = { head, calls: [], droppedCount: 0 };
  const digests = await Promise.all(entries.map(sha256));
  // From the end, as the head vouches for the last entry, and each for the one before.
  let expected = head.lastSha256;
  for (const [index, bytes] of [...entries.entries()].reverse()) {
    if (!equalBytes(digests[index]!, expected)) throw tampered(`was changed or reordered at entry ${index + 1}`);
    const { previousSha256, content } = parse(RecordingEntrySchema, bytes);
    expected = previousSha256;
    if (content.case === "followsDamage")
      throw tampered(`lost or changed calls in the store, before entry ${index + 1}`);
    if (content.case === "droppedCount") chain.droppedCount += Number(content.value);
    if (content.case === "call") chain.calls.push(parse(RecordedCallSchema, content.value));
  }
  chain.calls.reverse();
  return chain;
}

/** Of the versions that the calls ran, those whose code the host had. */
export function keptHashesOf({ head, calls }: Chain): Uint8Array[] {
  const ran = new Set(calls.map(({ hash }) => toHex(hash)));
  // A hash can be kept under several numbers.
  return head.keptHashes.filter((hash) => ran.delete(toHex(hash)));
}
