// What callers see while the enclave is replaced.
import { constants } from "node:http2";
import { PassThrough } from "node:stream";
import { decodeText } from "../sdk/protocol/bytes.js";
import { ECHO, renamed, useHost } from "./support/host.js";
import { isAlive } from "./support/processes.js";
import { rawChannel } from "./support/raw-channel.js";
import { Flag, Frame, frame, postBlock, useRawHttp } from "./support/raw-http.js";
import { until } from "./support/until.js";

const host = useHost({
  "open.ts": `export const config = { public: true };\n${ECHO}`,
  "count.ts": `export default async function (values: AsyncIterable<Uint8Array>) {
    let bytes = 0;
    for await (const value of values) bytes += value.length;
    return bytes;
  }`,
});
const { rawHttp, rawHttp2 } = useRawHttp(host);
const idOf = (name: string) => `${host.client.provider}/${name}`;

/** Resolves once the old enclave has exited. */
function replaceEnclave(): Promise<unknown> {
  const { pids } = host.status;
  process.kill(pids.host, "SIGHUP");
  return until(() => !isAlive(pids.enclave));
}

it("fails no call, stream or deploy of the SDK's", async () => {
  const template = await host.build("template.ts", ECHO);
  async function* upload() {
    for (let part = 0; part < 4; part++) yield new Uint8Array(100_000);
  }
  const kinds = [
    async (round: number) => expect(await host.client.call("open", round)).toBe(round),
    async () => expect(await host.client.call("count", upload())).toBe(400_000),
    (round: number) => host.client.deploy([renamed(template, `copy-${round % 4}`)]),
  ];
  let isDone = false;
  const loops = [kinds[0], kinds[0], ...kinds].map(async (work) => {
    for (let round = 0; !isDone; round++) await work(round);
  });
  await Promise.all([
    ...loops,
    replaceEnclave()
      .then(replaceEnclave)
      .finally(() => (isDone = true)),
  ]);
});

it("lets a chain go on in the old enclave, and says to retry if the successor has removed a callee's code", async () => {
  const chain = `
    export const config = { calls: ["open", "cold"] };
    export default async function* (gate, ctx) {
      yield "begun";
      for await (const name of gate) yield await ctx.call(name, 7).catch((error) => ({ ...error, message: error.message }));
    }`;
  await host.deploy({ "chain.ts": chain, "cold.ts": ECHO });
  const gate = new PassThrough({ objectMode: true });
  const values = host.client.stream("chain", gate);
  await values.next();
  await host.client.call("open", 1);
  const { enclave } = host.status.pids;
  await host.replaceEnclave();
  await (await host.connect()).delete("cold");

  gate.write("open");
  gate.end("cold");
  expect((await values.next()).value).toBe(7);
  expect((await values.next()).value).toMatchObject({
    code: "UNAVAILABLE",
    mayHaveRun: false,
    message: expect.stringContaining("Make the outer call again"),
  });
  await values.next();
  await until(() => !isAlive(enclave));
});

it("tells each protocol to move, then refuses new requests and finishes those in flight", async () => {
  const channel = await rawChannel(host.port);
  await channel.attest();
  const call = (inputStreams = false) => ({ case: "call", value: { functionId: idOf("open"), inputStreams } }) as const;
  const http = { method: "POST", target: "/", headers: [] };
  channel.send(2, { case: "call", value: { ...call(true).value, http } });

  const head = `POST /${idOf("open")} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n`;
  const [idle, inFlight, late] = [await rawHttp(), await rawHttp(), await rawHttp()];
  inFlight.socket.write(`${head}Expect: 100-continue\r\n\r\n`);
  late.socket.write(head);
  await inFlight.received(/ 100 /);

  const h2 = await rawHttp2();
  const h2Request = (stream: number) => frame(Frame.Headers, Flag.EndHeaders, stream, postBlock(`/${idOf("open")}`));
  h2.send(h2Request(1));
  await h2.received(Frame.Settings);

  const replaced = replaceEnclave();
  const { payload: ping } = await h2.received(Frame.Ping);
  expect(h2.goAways()).toEqual([{ lastStream: 2 ** 31 - 1, code: constants.NGHTTP2_NO_ERROR }]);
  h2.send(frame(Frame.Ping, Flag.Ack, 0, ping));
  expect((await channel.next()).frame).toMatchObject({ id: 0, reply: { case: "goAway" } });

  // The grace is over when the idle connection closes.
  await idle.closed();
  channel.send(3, call(), Buffer.from("3"));
  expect((await channel.next()).frame).toMatchObject({ id: 3, reply: { value: { isMisdirected: true } } });
  channel.send(2, { case: "chunk", value: { isLast: true } }, Buffer.from("42"));
  expect(decodeText((await channel.next()).payload)).toBe("42");
  expect((await channel.next()).frame).toMatchObject({ id: 0, reply: { value: { isMisdirected: true } } });

  inFlight.socket.write("42");
  late.socket.write("\r\n42");
  await Promise.all([inFlight.closed(), late.closed()]);
  expect(inFlight.text()).toMatch(/HTTP\/1.1 200 .*connection: close\r\n\r\n42$/s);
  expect(late.text()).toMatch(/^HTTP\/1.1 503 .*connection: close.*did not run/s);

  h2.send(h2Request(3), ...[3, 1].map((stream) => frame(Frame.Data, Flag.EndStream, stream, Buffer.from("42"))));
  await h2.closed();
  expect(h2.goAways()[1]).toEqual({ lastStream: 1, code: constants.NGHTTP2_NO_ERROR });
  const bodies = h2.frames.filter(({ type, payload }) => type === Frame.Data && payload.length > 0);
  expect(bodies.map(({ stream, payload }) => [stream, payload.toString()])).toEqual([[1, "42"]]);
  await replaced;
});
