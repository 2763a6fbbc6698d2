import { create, toBinary } from "@bufbuild/protobuf";
import { BundleSchema, type Bundle } from "../../generated/tfaas/manifest_pb.js";
import { RecordingSchema } from "../../generated/tfaas/replay_pb.js";
import type { Link } from "../channel/link.js";
import { TfaasError } from "../errors.js";
import { concatBytes, encodeText, equalBytes, isBytes } from "../protocol/bytes.js";
import { formatHash } from "../protocol/names.js";
import { expectReply } from "../protocol/replies.js";
import { isoTime } from "../protocol/times.js";
import { keptHashesOf, openChain, parse, type Chain } from "./chain.js";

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
  const chain = await openChain(message);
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

/** What `Recording.bytes` holds. */
export function parseFile(bytes: Uint8Array) {
  if (!isBytes(bytes)) throw new TfaasError("BAD_INPUT", "A saved record is bytes. Read its file with no encoding.");
  if (equalBytes(bytes.subarray(0, MAGIC.length), MAGIC)) return parse(RecordingSchema, bytes.subarray(MAGIC.length));
  throw new TfaasError("BAD_INPUT", 'This is not a record. Give a file that "tfaas replay --save" wrote, unchanged.');
}

export function summarise({ head, calls, droppedCount }: Chain, bytes: Uint8Array): Recording {
  return {
    id: head.functionId,
    calls: calls.map(({ requestId, hash, startedAtMs }) => ({
      requestId,
      hash: formatHash(hash),
      startedAt: isoTime(startedAtMs),
    })),
    trimmed: Number(head.begin),
    dropped: droppedCount,
    bytes,
  };
}
