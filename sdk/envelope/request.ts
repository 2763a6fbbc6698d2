// The frames inside an envelope: checkpoints, a proof, one request, and all of its input.
import type { Checkpoint } from "../../generated/tfaas/channel_pb.js";
import { unlessAborted } from "../channel/cancellation.js";
import type { ChunkWriter } from "../channel/chunk-writer.js";
import { costOf, WINDOW_COST } from "../channel/credit.js";
import { inputError, type Request } from "../channel/exchange.js";
import { proofOf } from "../channel/proof.js";
import { TfaasError } from "../errors.js";
import { concatBytes } from "../protocol/bytes.js";
import { encodeFrameHead, type RequestMessage } from "../protocol/frames.js";
import type { ProviderKey } from "../protocol/provider-key.js";
import { sealEnvelope, type Sealed } from "./format.js";

export const REQUEST_ID = 1;
const PREAMBLE_ID = 2;
const MAX_STREAMED_INPUT_BYTES = 128 * 1024 * 1024;

export interface Sender {
  key: ProviderKey | undefined;
  realm: string;
  /** The request runs only if the enclave's history extends them all. */
  checkpoints: readonly Checkpoint[];
}

/** Reads a streamed input to its end, as browsers cannot send a body while it is being made. */
export async function framesOf({ message, payload, input }: Request, signal?: AbortSignal): Promise<Uint8Array[]> {
  const frames = frame(REQUEST_ID, message, payload);
  return input ? frames.concat(await unlessAborted(gather(input), signal)) : frames;
}

export function sealRequest(publicKey: Uint8Array, frames: Uint8Array[], sender: Sender): Promise<Sealed> {
  const { key, realm, checkpoints } = sender;
  return sealEnvelope(publicKey, async (exporter) => {
    const preamble: RequestMessage[] = checkpoints.map((value) => ({ case: "present", value }));
    if (key) preamble.push(await proofOf(key, { realm, exporter }));
    return concatBytes(preamble.flatMap((message) => frame(PREAMBLE_ID, message)).concat(frames));
  });
}

function frame(id: number, message: RequestMessage, payload: Uint8Array = new Uint8Array()): Uint8Array[] {
  return [encodeFrameHead(id, message, payload.length), payload];
}

function gather(input: ChunkWriter): Promise<Uint8Array[]> {
  const frames: Uint8Array[] = [];
  let totalCost = 0;
  let unreturnedCost = 0;
  return new Promise((resolve, reject) => {
    const fail = (cause: unknown) => reject(inputError(cause, false));
    const send = (payload: Uint8Array, isLast: boolean) => {
      frames.push(...frame(REQUEST_ID, { case: "chunk", value: { isLast } }, payload));
      if (isLast) return resolve(frames);
      if ((totalCost += costOf(payload)) > MAX_STREAMED_INPUT_BYTES) {
        return fail(new TfaasError("TOO_LARGE", "an envelope holds at most 128 MiB. Split it over several calls."));
      }
      // As late as can be: until then, the input can start again for another of the lock's hashes.
      if ((unreturnedCost += costOf(payload)) < WINDOW_COST) return;
      const cost = unreturnedCost;
      unreturnedCost = 0;
      queueMicrotask(() => input.takeCredit(cost));
    };
    input.sendTo({ send, fail });
  });
}
