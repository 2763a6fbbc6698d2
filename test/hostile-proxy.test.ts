// Whoever carries envelopes and replies can drop them, and do nothing else.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { ClaimsSchema, EvidenceSchema } from "../generated/tfaas/attestation_pb.js";
import { proofOf } from "../sdk/channel/proof.js";
import { openChunks, sealEnvelope } from "../sdk/envelope/format.js";
import { loadProviderKey } from "../sdk/home/key-file.js";
import { encodeFrameHead, ReplyReader, type RequestMessage } from "../sdk/protocol/frames.js";
import { deliver, HEADER_BYTES, partsOf, REPLY_NONCE_BYTES, useProxy } from "./support/envelopes.js";
import { failureOf } from "./support/failure.js";
import { makeSigner } from "./support/certificates.js";
import { COUNTER, ECHO, useHost } from "./support/host.js";
import { wholeOf, type Passage, type Returned } from "./support/proxy.js";
import { collect, valuesOf } from "./support/streams.js";

const host = useHost({
  "count.ts": `let calls = 0;\nexport default (input) => (input === "peek" ? calls : ++calls);`,
  "echo.ts": ECHO,
  "whole.ts": `let wholes = 0;
    export default async (parts) => { if (parts === "peek") return wholes; for await (const _ of parts); return ++wholes; };`,
  "words.ts": `export default async function* () {
    for (const word of "abc") { yield word; await new Promise((resolve) => setTimeout(resolve, 5)); }
  }`,
});
const way = useProxy(host);
const runs = (name = "count") => host.client.call(name, "peek") as Promise<number>;
const LARGE = new Uint8Array(200_000);

type Pass = (envelope: Buffer) => Promise<Returned & { body: Buffer }>;

/** Has the proxy do this with the next envelope. */
function meddle(act: (envelope: Buffer, pass: Pass) => Promise<Returned>): void {
  way.proxy.meddle = (isEnvelope) => {
    if (!isEnvelope) return undefined;
    way.proxy.meddle = undefined;
    return async ({ body }) => act(await wholeOf(body), (envelope) => deliver(host, envelope));
  };
}

const flipped = (part: Buffer) => Buffer.concat([part.subarray(0, -1), Buffer.of(part.at(-1)! ^ 1)]);
const asLast = (part: Buffer) => Buffer.concat([Buffer.alloc(4), part.subarray(4)]);

// Each is given a start and at least four chunks.
const DAMAGE: Record<string, (parts: Buffer[]) => Buffer[]> = {
  reordered: ([start, a, b, c, ...rest]) => [start, a, c, b, ...rest],
  "short of a chunk": (parts) => parts.toSpliced(2, 1),
  "with a chunk twice": (parts) => parts.toSpliced(2, 0, parts[2]),
  "truncated between chunks": (parts) => parts.slice(0, -1),
  "truncated by a byte": (parts) => parts.with(-1, parts.at(-1)!.subarray(0, -1)),
  "truncated, with a false end": (parts) => [...parts.slice(0, -2), asLast(parts.at(-2)!)],
  extended: (parts) => [...parts, Buffer.of(0)],
  "extended by a chunk": (parts) => [...parts, parts[1]],
  "changed in one bit": (parts) => parts.with(2, flipped(parts[2])),
  "changed at its start": (parts) => parts.with(0, flipped(parts[0])),
};

describe.each(Object.entries(DAMAGE))("%s", (_, damage) => {
  const damaged = (sealed: Buffer, startBytes: number) => Buffer.concat(damage(partsOf(sealed, startBytes)));

  it("an envelope does not run", async () => {
    const before = await runs();
    meddle((envelope, pass) => pass(damaged(envelope, HEADER_BYTES)));
    expect((await failureOf(way.client.call("count", LARGE))).message).toMatch(/changed or cut short|not an envelope/);
    expect(await runs()).toBe(before);
  });

  it("a streamed input is never taken for whole", async () => {
    meddle((envelope, pass) => pass(damaged(envelope, HEADER_BYTES)));
    expect((await failureOf(way.client.call("whole", valuesOf([LARGE])))).mayHaveRun).toBe(true);
    expect(await runs("whole")).toBe(0);
  });

  it("a reply is refused", async () => {
    meddle(async (envelope, pass) => {
      const reply = await pass(envelope);
      return { ...reply, body: damaged(reply.body, REPLY_NONCE_BYTES) };
    });
    const error = await failureOf(way.client.call("echo", LARGE));
    expect(error).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: true, message: expect.stringContaining("refused") });
  });
});

it("runs a replayed envelope once, and does not let the replay's answer bring on a second call", async () => {
  const before = await runs();
  meddle((envelope, pass) => pass(envelope).then(() => pass(envelope)));
  const error = await failureOf(way.client.call("count"));
  expect(error).toMatchObject({ mayHaveRun: true, message: expect.stringContaining("delivered before") });
  expect(await runs()).toBe(before + 1);
});

it("never runs an envelope once it has said that it did not", async () => {
  const before = await runs();
  meddle((envelope, pass) => pass(envelope.subarray(0, -1)).finally(() => pass(envelope)));
  expect(await failureOf(way.client.call("count", LARGE))).toMatchObject({ code: "BAD_INPUT", mayHaveRun: false });
  expect(await runs()).toBe(before);
});

it.each([404, 429, 503])("takes no unsealed %d as word that a call did not run", async (status) => {
  const before = await runs();
  const body = Buffer.from(JSON.stringify({ error: { code: "OVERLOADED", message: "Retry.\x1b[2J" } }));
  meddle((envelope, pass) => pass(envelope).then(() => ({ status, headers: {}, body })));
  const error = await failureOf(way.client.call("count"));
  expect(error).toMatchObject({
    code: "UNAVAILABLE",
    mayHaveRun: true,
    message: expect.stringContaining("Retry.?[2J"),
  });
  expect(await runs()).toBe(before + 1);
});

it("takes neither the reply nor a chunk of another function's envelope", async () => {
  const before = await runs();
  let other!: { envelope: Buffer; reply: Returned };
  meddle(async (envelope, pass) => (other = { envelope, reply: await pass(envelope) }).reply);
  await way.client.call("echo", LARGE);

  meddle(async () => other.reply);
  expect((await failureOf(way.client.call("count"))).message).toContain("answers another envelope");
  // The first chunk names the function, and the others are its input.
  for (const index of [1, 2]) {
    const foreign = partsOf(other.envelope, HEADER_BYTES)[index];
    meddle((envelope, pass) => pass(Buffer.concat(partsOf(envelope, HEADER_BYTES).with(index, foreign))));
    expect((await failureOf(way.client.call("count", LARGE))).message).toContain("changed or cut short");
  }
  expect(await runs()).toBe(before);
});

it("shows that a stream was cut, after the values that came", async () => {
  meddle(async (envelope, pass) => {
    const reply = await pass(envelope);
    return { ...reply, body: Buffer.concat(partsOf(reply.body, REPLY_NONCE_BYTES).slice(0, -1)) };
  });
  const seen: unknown[] = [];
  expect((await failureOf(collect(way.client.stream("words"), seen))).message).toContain("cut short");
  expect(seen[0]).toBe("a");
});

describe("evidence", () => {
  const get = async (request: Passage) => fromBinary(EvidenceSchema, await wholeOf((await way.forward(request)).body));
  const answerWith = (make: typeof get) => {
    way.proxy.meddle = () => async (request) => {
      return { status: 200, headers: {}, body: Buffer.from(toBinary(EvidenceSchema, await make(request))) };
    };
  };
  const OLD = {
    method: "GET",
    path: `/.well-known/tfaas/evidence?nonce=${"0".repeat(64)}`,
    headers: {},
    body: Buffer.of(),
  };

  it("is refused if it is replayed, or has the proxy's key in place of the node's", async () => {
    const { publicKey: envelopeKey } = await makeSigner();
    for (const forge of [() => get(OLD), async (request: Passage) => ({ ...(await get(request)), envelopeKey })]) {
      answerWith(forge);
      expect((await failureOf(way.connect())).code).toBe("ATTESTATION_FAILED");
    }
    answerWith(get);
    await way.connect();
  });

  /** Seals frames of the test's own making, and gives the last reply. */
  async function sendFrames(make: (exporter: Uint8Array) => Promise<RequestMessage[]>) {
    const { envelopeKey } = fromBinary(ClaimsSchema, (await get(OLD)).claims);
    const { envelope, replyKey } = await sealEnvelope(envelopeKey, async (exporter) =>
      Buffer.concat((await make(exporter)).map((message, index) => encodeFrameHead(index + 1, message, 0))),
    );
    const plaintext = await collect(openChunks(replyKey, valuesOf([(await deliver(host, envelope)).body])));
    return [...new ReplyReader().read(Buffer.concat(plaintext))].at(-1)!.frame.reply;
  }
  const call = () => ({ case: "call", value: { functionId: `${host.client.provider}/echo` } }) as const;

  it("leads to a key under which an owner's proof is good for one envelope alone", async () => {
    const [key, { realm }] = [await loadProviderKey(), host.client.attestation];
    let proof!: RequestMessage;
    const honest = await sendFrames(async (exporter) => [(proof = await proofOf(key, { realm, exporter })), call()]);
    expect(honest.case).toBe("output");
    expect(await sendFrames(async () => [proof, call()])).toMatchObject({
      value: { message: expect.stringContaining("proof") },
    });
  });

  it("leads to a key under which an envelope holds one whole request, and no handover", async () => {
    const failure = (words: string) => ({ case: "failure", value: { message: expect.stringContaining(words) } });
    const [key, { realm }] = [await loadProviderKey(), host.client.attestation];
    const asOwner = (...rest: RequestMessage[]) =>
      sendFrames(async (exporter) => [await proofOf(key, { realm, exporter }), ...rest]);
    expect(await asOwner()).toMatchObject(failure("ends before its request"));
    expect(await asOwner(call(), call())).toMatchObject(failure("one request"));
    expect(await asOwner({ case: "application", value: new Uint8Array() })).toMatchObject(failure("can only call"));
  });
});

it("runs nothing for a client that has seen more of the registry than the host now has", async () => {
  const { dataDir, root } = host.sandbox;
  const copy = join(root, "earlier");
  await host.stop();
  cpSync(dataDir, copy, { recursive: true });
  await host.start();
  await host.deploy({ "later.ts": COUNTER });
  const client = await way.connect();
  await client.call("count");
  await host.stop();
  await host.client.close();
  await client.close();
  rmSync(dataDir, { recursive: true });
  cpSync(copy, dataDir, { recursive: true });
  await host.start();

  const returning = await way.connect();
  expect(await failureOf(returning.call("count"))).toMatchObject({ code: "INTEGRITY", mayHaveRun: false });
  rmSync(join(host.sandbox.home, "realms"), { recursive: true });
  expect(await (await way.connect()).call("count", "peek")).toBe(0);
});
