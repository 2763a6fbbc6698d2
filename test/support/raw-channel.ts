import type { Evidence } from "../../generated/tfaas/attestation_pb.js";
import { dial, exporterOf } from "../../sdk/channel/dial.js";
import { transcript } from "../../sdk/protocol/crypto.js";
import { encodeFrameHead, ReplyReader, type Reply, type RequestMessage } from "../../sdk/protocol/frames.js";
import { parseKeyLine } from "../../sdk/protocol/provider-key.js";
import { errorOf, expectReply } from "../../sdk/protocol/replies.js";
import type { TestHost } from "./host.js";
import { until } from "./until.js";

/** A connection to a real enclave that checks nothing, and sends whatever a test likes. */
export async function rawChannel(port: number) {
  const socket = await dial({ hostname: "127.0.0.1", port }, new AbortController().signal);
  const reader = new ReplyReader();
  const replies: Reply[] = [];
  socket.on("error", () => undefined).on("data", (chunk: Buffer) => replies.push(...reader.read(chunk)));

  const send = (id: number, message: RequestMessage, payload: Uint8Array = Buffer.alloc(0)) =>
    socket.write(Buffer.concat([encodeFrameHead(id, message, payload.length), payload]));
  const next = () => until(() => replies.shift());
  return {
    socket,
    send,
    next,
    closed: () => until(() => socket.destroyed),
    async attest(nonce: Uint8Array = Buffer.alloc(32, 1)): Promise<Evidence> {
      send(1, { case: "attest", value: { nonce } });
      return expectReply(await next(), "evidence");
    },
    async nextFailure() {
      const { id, reply } = (await next()).frame;
      return { id, code: reply.case === "failure" ? errorOf(reply.value).code : `no failure, but ${reply.case}` };
    },
  };
}

export type RawChannel = Awaited<ReturnType<typeof rawChannel>>;

/** One that has attested, and proved the key of this line. */
export async function rawChannelAs(host: TestHost, line: string): Promise<RawChannel> {
  const [key, raw] = [await parseKeyLine(line, "The key"), await rawChannel(host.port)];
  await raw.attest();
  const { realm } = host.client.attestation;
  const signature = await key.sign(transcript("tfaas/1 provider proof", realm, exporterOf(raw.socket)));
  raw.send(2, { case: "authenticate", value: { publicKey: key.publicKey, signature, provider: key.provider } });
  expectReply(await raw.next(), "done");
  return raw;
}
