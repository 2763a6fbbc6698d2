import { createServer, type TLSSocket } from "node:tls";
import { create, fromBinary, toBinary, type MessageInitShape } from "@bufbuild/protobuf";
import type { Evidence } from "../../generated/tfaas/attestation_pb.js";
import { ClientFrameSchema, ServerFrameSchema, type ClientFrame } from "../../generated/tfaas/channel_pb.js";
import type { ChannelBinding } from "../../sdk/attestation/evidence.js";
import { exporterOf } from "../../sdk/channel/dial.js";
import { tlsIdentity } from "./certificates.js";
import { listen } from "./loopback.js";

type ReplyInit = MessageInitShape<typeof ServerFrameSchema>["reply"];

export interface Received {
  frame: ClientFrame;
  payload: Buffer;
  socket: TLSSocket;
  reply(reply: ReplyInit, payload?: Uint8Array): void;
}

export interface FakeBehaviour {
  attest(binding: ChannelBinding): Evidence | Promise<Evidence>;
  /** Handles each request after the handshake. By default, echoes it as a call's output. */
  serve?(request: Received): void;
}

export const echo = ({ reply, payload }: Received): void => reply({ case: "output", value: {} }, payload);

/** Ends TLS on loopback and speaks the protocol, keeping all that a client tells it. */
export async function fakeHost({ attest, serve = echo }: FakeBehaviour) {
  const requests: Received[] = [];
  const reads: Buffer[] = [];

  async function handle(received: Received): Promise<void> {
    const { request } = received.frame;
    requests.push(received);
    if (request.case === "attest") {
      const binding = { nonce: request.value.nonce, exporter: exporterOf(received.socket) };
      received.reply({ case: "evidence", value: await attest(binding) });
    } else if (request.case === "authenticate") received.reply({ case: "done", value: {} });
    else if (request.case !== "cancel") serve(received);
  }

  const server = createServer({ ...(await tlsIdentity()), ALPNProtocols: ["tfaas/1"] }, (socket) => {
    let buffered = Buffer.alloc(0);
    socket.on("error", () => undefined);
    socket.on("data", (chunk: Buffer) => {
      reads.push(chunk);
      buffered = Buffer.concat([buffered, chunk]);
      while (buffered.length >= 8) {
        const headEnd = 8 + buffered.readUInt32BE(0);
        const end = headEnd + buffered.readUInt32BE(4);
        if (buffered.length < end) return;
        const frame = fromBinary(ClientFrameSchema, buffered.subarray(8, headEnd));
        const reply: Received["reply"] = (message, payload) => socket.write(encodeReply(frame.id, message, payload));
        void handle({ frame, payload: buffered.subarray(headEnd, end), socket, reply });
        buffered = buffered.subarray(end);
      }
    });
  });
  const kinds = () => requests.map(({ frame }) => frame.request.case);
  return { ...(await listen(server)), requests, reads, kinds };
}

export type FakeHost = Awaited<ReturnType<typeof fakeHost>>;

export function encodeReply(id: number, reply: ReplyInit, payload: Uint8Array = Buffer.alloc(0)): Buffer {
  const head = toBinary(ServerFrameSchema, create(ServerFrameSchema, { id, reply }));
  return Buffer.concat([lengths(head.length, payload.length), head, payload]);
}

export function lengths(headBytes: number, payloadBytes: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeUInt32BE(headBytes, 0);
  bytes.writeUInt32BE(payloadBytes, 4);
  return bytes;
}
