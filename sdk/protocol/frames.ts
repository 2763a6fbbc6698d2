import { create, fromBinary, toBinary, type MessageInitShape } from "@bufbuild/protobuf";
import { ClientFrameSchema, ServerFrameSchema, type ServerFrame } from "../../generated/tfaas/channel_pb.js";
import { viewOf } from "./bytes.js";
import { MAX_PAYLOAD_BYTES, MAX_REPLY_HEAD_BYTES } from "./limits.js";

const LENGTHS_BYTES = 8;

export type RequestMessage = NonNullable<MessageInitShape<typeof ClientFrameSchema>["request"]>;

export interface Reply {
  frame: ServerFrame;
  payload: Uint8Array;
}

/** All of a frame but its payload, which follows without being copied. */
export function encodeFrameHead(id: number, request: RequestMessage, payloadBytes: number): Uint8Array {
  const message = toBinary(ClientFrameSchema, create(ClientFrameSchema, { id, request }));
  const head = new Uint8Array(LENGTHS_BYTES + message.length);
  const view = viewOf(head);
  view.setUint32(0, message.length);
  view.setUint32(4, payloadBytes);
  head.set(message, LENGTHS_BYTES);
  return head;
}

/** Cuts a stream into replies. The peer may be anyone, so lengths are checked before anything is allocated. */
export class ReplyReader {
  readonly #lengths = new Uint8Array(LENGTHS_BYTES);
  #body: Uint8Array | undefined;
  #filledBytes = 0;

  /** Yields the replies that `chunk` completes. Throws on a malformed one. */
  *read(chunk: Uint8Array): Generator<Reply> {
    for (let offset = 0; ;) {
      const target = this.#body ?? this.#lengths;
      const part = chunk.subarray(offset, offset + target.length - this.#filledBytes);
      target.set(part, this.#filledBytes);
      offset += part.length;
      this.#filledBytes += part.length;
      if (this.#filledBytes < target.length) return;

      this.#filledBytes = 0;
      const lengths = viewOf(this.#lengths);
      const headBytes = lengths.getUint32(0);
      if (this.#body === undefined) {
        const payloadBytes = lengths.getUint32(4);
        if (headBytes > MAX_REPLY_HEAD_BYTES || payloadBytes > MAX_PAYLOAD_BYTES) {
          throw new RangeError("a frame is longer than the protocol allows");
        }
        this.#body = new Uint8Array(headBytes + payloadBytes);
      } else {
        this.#body = undefined;
        yield {
          frame: fromBinary(ServerFrameSchema, target.subarray(0, headBytes)),
          payload: target.subarray(headBytes),
        };
      }
    }
  }
}
