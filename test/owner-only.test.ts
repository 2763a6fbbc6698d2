// Whoever may call a function, or deploy it, still reads nothing that is its owner's.
import { ClientFrameSchema } from "../generated/tfaas/channel_pb.js";
import type { RequestMessage } from "../sdk/protocol/frames.js";
import { parseHashPin } from "../sdk/protocol/names.js";
import { generateKeyLine } from "../sdk/protocol/provider-key.js";
import { expectReply } from "../sdk/protocol/replies.js";
import { useHost } from "./support/host.js";
import { rawChannel, rawChannelAs, type RawChannel } from "./support/raw-channel.js";

const SOURCE = `export const config = { secrets: ["KEY"], record: true };
  export default (input) => (console.log(input), "done");`;

const host = useHost();
let reads: RequestMessage[];
let token: string;

beforeAll(async () => {
  await host.client.secrets.set({ KEY: "value" });
  const [{ name, hash }] = await host.deploy({ "kept.ts": SOURCE });
  ({ token } = await host.client.createToken(name));
  const holder = await host.connect({ token });
  await holder.call(name, "something to log and record");
  const version = { name, hash: parseHashPin(hash) };
  reads = [
    { case: "readLogs", value: { name } },
    { case: "readUsage", value: {} },
    { case: "listSecrets", value: {} },
    { case: "listVersions", value: { name } },
    { case: "readRecording", value: { name } },
    { case: "getCode", value: version },
    { case: "getSourceMap", value: version },
    { case: "listTokens", value: {} },
    { case: "listKeys", value: {} },
    { case: "listDomains", value: {} },
    { case: "useState", value: { name, key: "key" } },
  ];
});

/** The requests that were not refused with this code. */
async function notRefused(raw: RawChannel, requests: RequestMessage[], code: string) {
  const passed = [];
  for (const request of requests) {
    raw.send(3, request);
    if ((await raw.nextFailure()).code !== code) passed.push(request.case);
  }
  raw.socket.destroy();
  return passed;
}

/** A connection on which the token has just been accepted. */
async function rawChannelOfHolder(): Promise<RawChannel> {
  const raw = await rawChannel(host.port);
  await raw.attest();
  raw.send(2, { case: "describe", value: { functionId: `${host.client.provider}/kept`, token } });
  expectReply(await raw.next(), "functionInfo");
  return raw;
}

it("answers each of these reads for a full key", async () => {
  const raw = await rawChannelAs(host, await host.client.createKey("full"));
  for (const request of reads) {
    raw.send(3, request);
    expect([request.case, (await raw.nextFailure()).code]).toEqual([
      request.case,
      expect.stringMatching(/^no failure/),
    ]);
  }
  raw.socket.destroy();
});

it("refuses them to a deploy-only key, and to a token's holder", async () => {
  const ci = await rawChannelAs(host, await host.client.createKey("ci", { deployOnly: true }));
  expect(await notRefused(ci, reads, "UNAUTHORIZED")).toEqual([]);
  expect(await notRefused(await rawChannelOfHolder(), reads, "UNAUTHORIZED")).toEqual([]);
});

it("finds no such function when another provider asks", async () => {
  const named = reads.filter(({ value }) => Object.hasOwn(value as object, "name"));
  expect(named).toHaveLength(6);
  expect(await notRefused(await rawChannelAs(host, await generateKeyLine()), named, "NOT_FOUND")).toEqual([]);
});

// From the protocol itself, so that a new request is covered too.
it("refuses a token's holder every request that is not a caller's", async () => {
  const callers = ["attest", "authenticate", "present", "describe", "call", "cancel", "chunk", "credit"];
  const requests = ClientFrameSchema.oneofs[0].fields
    .filter(({ fieldKind, localName }) => fieldKind === "message" && !callers.includes(localName))
    .map(({ localName }) => ({ case: localName, value: {} }) as RequestMessage);
  expect(await notRefused(await rawChannelOfHolder(), requests, "UNAUTHORIZED")).toEqual([]);
});
