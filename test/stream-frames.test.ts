// What the enclave does with a peer that breaks the rules of streams.
import { once } from "node:events";
import { connect, type TLSSocket } from "node:tls";
import { costOf, WINDOW_COST } from "../sdk/channel/credit.js";
import { encodeFrameHead } from "../sdk/protocol/frames.js";
import { encodeValue } from "../sdk/protocol/input-stream.js";
import { PUBLIC_ECHO, useHost } from "./support/host.js";
import { growthMbDuring } from "./support/processes.js";
import { rawChannel, type RawChannel } from "./support/raw-channel.js";
import { plateauOf } from "./support/streams.js";

const PUBLIC = "export const config = { public: true };";
const host = useHost({
  "open.ts": PUBLIC_ECHO,
  "deaf.ts": `${PUBLIC} export default { fetch: () => new Promise((resolve) => setTimeout(resolve, 20_000)) };`,
  "relay.ts": `${PUBLIC} export default async function* (values) { yield* values; }`,
  "flood.ts": `${PUBLIC}
    let made = 0;
    export default async function* (isAsked) {
      if (isAsked) return yield made;
      for (made = 0; made < 10_000; made++) yield new Uint8Array(16_384);
    }`,
});
const idOf = (name: string) => `${host.client.provider}/${name}`;
const callOf = (name: string, more = {}) => ({ case: "call", value: { functionId: idOf(name), ...more } }) as const;
const chunk = (isLast = false) => ({ case: "chunk", value: { isLast } }) as const;
const credit = (cost: number) => ({ case: "credit", value: { cost } }) as const;
const httpHead = (more = {}) => ({
  method: "POST",
  target: "/",
  headers: [{ name: "host", value: Buffer.from("localhost") }],
  ...more,
});
const floodPlateau = () => plateauOf(async () => ((await host.client.call("flood", true)) as number[])[0]);
const growthDuring = (work: () => Promise<unknown>) => growthMbDuring(Object.values(host.status.pids), work);
let channel: RawChannel;
let enclave: number;

beforeEach(async () => {
  enclave = host.status.pids.enclave;
  channel = await rawChannel(host.port);
  await channel.attest();
});
afterEach(async () => {
  channel.socket.destroy();
  expect(await host.client.call("open", "unharmed")).toBe("unharmed");
  expect(host.status.pids.enclave).toBe(enclave);
});

/** Writes `frame` until 128 MiB have left or the peer has closed. */
async function pour(socket: TLSSocket, frame: Buffer): Promise<void> {
  for (let bytes = 0; bytes < 2 ** 27 && !socket.destroyed; bytes += frame.length) {
    await new Promise((resolve) => socket.write(frame, resolve));
  }
}

/** The first reply that is not part of a stream. */
async function outcome() {
  for (;;) {
    const { reply } = (await channel.next()).frame;
    if (reply.case === "failure" || reply.case === "output") return reply;
  }
}

describe("a caller that sends without credit", () => {
  it.each([65_536, 0])("fails, and is not buffered, with chunks of %d bytes", async (bytes) => {
    channel.send(2, callOf("deaf", { http: httpHead(), inputStreams: true }));
    const frame = Buffer.concat([encodeFrameHead(2, chunk(), bytes), Buffer.alloc(bytes)]);
    const frames = bytes === 0 ? Buffer.concat(Array(8_192).fill(frame)) : frame;
    const growth = await growthDuring(async () => {
      const pouring = pour(channel.socket, frames);
      expect((await channel.nextFailure()).code).toBe("BAD_INPUT");
      channel.socket.destroy();
      await pouring;
    });
    expect(growth).toBeLessThan(32);
  });

  it("is not buffered over HTTP/2 either", async () => {
    const ca = host.client.attestation.caCertificate;
    const socket = connect({ host: "127.0.0.1", port: host.port, ca, ALPNProtocols: ["h2"] });
    await once(socket.on("error", () => undefined).resume(), "secureConnect");
    const frame = (type: number, flags: number, stream: number, payload: Buffer) => {
      const head = Buffer.of(0, payload.length >> 8, payload.length & 255, type, flags, 0, 0, 0, stream);
      return Buffer.concat([head, payload]);
    };
    const literal = (text: string) => [text.length, ...Buffer.from(text)];
    // HPACK: POST and https from its static table, then a literal :path and :authority.
    const headers = Buffer.of(0x83, 0x87, 4, ...literal(`/${idOf("deaf")}`), 1, ...literal("localhost"));
    const [SETTINGS, HEADERS, DATA, END_HEADERS] = [4, 1, 0, 4];
    socket.write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
    socket.write(Buffer.concat([frame(SETTINGS, 0, 0, Buffer.alloc(0)), frame(HEADERS, END_HEADERS, 1, headers)]));
    const growth = await growthDuring(() => pour(socket, frame(DATA, 0, 1, Buffer.alloc(16_384))));
    expect(socket.alpnProtocol).toBe("h2");
    socket.destroy();
    expect(growth).toBeLessThan(32);
  });
});

describe("a caller that reads", () => {
  it("gets one window, and as much more as it gives credit for", async () => {
    const perChunk = costOf(new Uint8Array(16_384));
    channel.send(2, callOf("flood"));
    await floodPlateau();
    const chunksBeforeEcho = async () => {
      channel.send(3, callOf("open"));
      let count = 0;
      for (let frame; (frame = (await channel.next()).frame).id !== 3;) if (frame.reply.case === "chunk") count++;
      return count;
    };
    expect(await chunksBeforeEcho()).toBe(Math.ceil(WINDOW_COST / perChunk));
    channel.send(2, credit(5 * perChunk));
    await floodPlateau();
    expect(await chunksBeforeEcho()).toBe(5);
  });

  it("nothing, but gives credit as if it did, is not buffered for", async () => {
    channel.socket.pause();
    channel.send(2, callOf("flood"));
    await floodPlateau();
    const growth = await growthDuring(async () => {
      // Only credit that is due, so that nothing but the full socket can stop the function.
      for (let round = 0; round < 2_000 && !channel.socket.destroyed; round++) {
        channel.send(2, credit(WINDOW_COST / 4));
        await host.client.call("flood", true);
      }
    });
    expect(growth).toBeLessThan(48);
  });

  it("nothing, and gives boundless credit, is not buffered for", async () => {
    channel.socket.pause();
    const growth = await growthDuring(async () => {
      channel.send(2, callOf("flood"));
      await floodPlateau();
      for (let round = 0; round < 3; round++) channel.send(2, credit(0xffff_ffff));
      await floodPlateau();
    });
    expect(growth).toBeLessThan(48);
  });
});

describe("fails", () => {
  const value = Buffer.concat(encodeValue("abc"));

  it.each<[string, Buffer]>([
    ["ends inside a value", value.subarray(0, -1)],
    ["ends inside a value's head", value.subarray(0, 3)],
    ["holds a value that is not JSON", Buffer.of(0, 0, 0, 0, 1, 123)],
    ["holds a value of no known encoding", Buffer.of(7, 0, 0, 0, 1, 49)],
    ["announces a value of 4 GiB", Buffer.of(1, 255, 255, 255, 255)],
    ["comes in a chunk past 64 KiB", Buffer.concat(encodeValue(new Uint8Array(65_536)))],
  ])("a call whose input %s", async (_, bytes) => {
    channel.send(2, callOf("relay", { inputStreams: true }));
    channel.send(2, chunk(true), bytes);
    expect((await outcome()).case).toBe("failure");
  });

  it.each([
    [{ target: "no-slash" }],
    [{ method: "GET / HTTP/1.1" }],
    [{ headers: [...httpHead().headers, { name: "a", value: Buffer.from("b\r\nc: d") }] }],
  ])("an HTTP call with %j", async (more) => {
    channel.send(2, callOf("deaf", { http: httpHead(more) }));
    expect((await channel.nextFailure()).code).toBe("BAD_INPUT");
  });
});

it("ignores chunks and credit for a call that has ended", async () => {
  channel.send(2, callOf("open"));
  await channel.next();
  channel.send(2, chunk(), Buffer.alloc(1_000));
  channel.send(2, credit(1_000));
  channel.send(3, callOf("open"), Buffer.from("1"));
  expect((await channel.next()).frame).toMatchObject({ id: 3, reply: { case: "output" } });
});
