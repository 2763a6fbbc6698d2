// Limits, ambiguous framing and floods. After each, the same enclave must still serve.
import { once } from "node:events";
import { constants } from "node:http2";
import { connect } from "node:net";
import { encodeFrameHead } from "../sdk/protocol/frames.js";
import { failureOf } from "./support/failure.js";
import { PUBLIC_ECHO, useHost } from "./support/host.js";
import { rawChannel } from "./support/raw-channel.js";
import { Flag, Frame, frame, postBlock, useRawHttp } from "./support/raw-http.js";
import { postJson, useTransports, type Sent, type Transport } from "./support/transports.js";
import { until } from "./support/until.js";

const MIB = 1024 * 1024;
const PUBLIC = "export const config = { public: true };";
const host = useHost({
  "open.ts": PUBLIC_ECHO,
  "large.ts": `${PUBLIC}\nexport default (bytes: number) => new Uint8Array(bytes);`,
});
const { rawHttp, rawHttp2 } = useRawHttp(host);
const transports = useTransports(host);
const idOf = (name: string) => `${host.client.provider}/${name}`;
let enclave: number;
let silentCallers: Promise<unknown[]>;

beforeAll(async () => {
  enclave = host.status.pids.enclave;
  // Opened first, so that their ten seconds pass while the other tests run.
  const silent = connect(host.port, "127.0.0.1").resume();
  const unattested = await rawChannel(host.port);
  silentCallers = Promise.all([once(silent, "close"), once(unattested.socket, "close").then(unattested.nextFailure)]);
});
afterEach(async () => {
  expect(await host.client.call("open", "unharmed")).toBe("unharmed");
  expect(host.status.pids.enclave).toBe(enclave);
});

async function codeOf(transport: Transport, name: string, sent: Sent): Promise<string> {
  try {
    const parts = [];
    const { status, body } = await transport.send(name, "", sent);
    for await (const part of body) parts.push(part);
    return status === 200 ? "ok" : JSON.parse(Buffer.concat(parts).toString()).error.code;
  } catch (error) {
    return (error as { code: string }).code;
  }
}

describe.each(transports.all)("over $label", (transport) => {
  it("an input of no stated length is TOO_LARGE once it passes 32 MiB, though it has no end", async () => {
    async function* endless() {
      for (let mib = 0; mib < 33; mib++) yield Buffer.alloc(MIB);
      await new Promise(() => undefined);
    }
    expect(await codeOf(transport, "open", { method: "POST", body: endless() })).toBe("TOO_LARGE");
  });

  it("an output past 32 MiB is TOO_LARGE", async () => {
    expect(await codeOf(transport, "large", postJson(32 * MIB + 1))).toBe("TOO_LARGE");
  });

  it("headers of 60 KiB pass", async () => {
    expect(await codeOf(transport, "open", { ...postJson(1), headers: { pad: "x".repeat(60 * 1024) } })).toBe("ok");
  });

  it("no string hides nesting or counts as it, wherever its quotes and escapes fall", async () => {
    for (const text of ["]]]]]]]]]]]]", "{{{{[[[[{{{{", '"]]]]]]]]]]', "]]]]]]]]]\\", '\\"[[[[[[[[[[']) {
      for (let shift = 0; shift < 64; shift++) {
        const start = `${" ".repeat(shift)}[${JSON.stringify(text)},`;
        const nested = (depth: number) => start + "[".repeat(depth - 1) + "]".repeat(depth);
        expect(await codeOf(transport, "open", { method: "POST", body: nested(1_000) })).toBe("ok");
        expect(await codeOf(transport, "open", { method: "POST", body: nested(1_001) })).toBe("BAD_INPUT");
      }
    }
  });

  it("JSON nested more than 1,000 deep is BAD_INPUT", async () => {
    const nested = (depth: number) => ({ method: "POST", body: "[".repeat(depth) + "]".repeat(depth) });
    expect(await codeOf(transport, "open", nested(1_000))).toBe("ok");
    for (const depth of [1_001, MIB]) expect(await codeOf(transport, "open", nested(depth))).toBe("BAD_INPUT");
  });
});

// On connections of their own: a request that is left short of its stated length ends an HTTP/2 connection.
describe.each(useTransports(host).all)("over $label", (transport) => {
  it("an input past 32 MiB is TOO_LARGE by its length alone", async () => {
    async function* neverEnds() {
      yield Buffer.from("[");
      await new Promise(() => undefined);
    }
    const sent = { method: "POST", headers: { "content-length": String(32 * MIB + 1) }, body: neverEnds() };
    expect(await codeOf(transport, "open", sent)).toBe("TOO_LARGE");
  });
});

describe("tfaas/1", () => {
  it("refuses headers past 64 KiB, in the client and by their length alone in the enclave", async () => {
    const headers = { pad: "x".repeat(65 * 1024) };
    expect(await failureOf(host.client.fetch("open", "/", { headers }))).toMatchObject({ code: "TOO_LARGE" });
    const channel = await rawChannel(host.port);
    await channel.attest();
    channel.socket.write(Buffer.of(0, 1, 0, 1, 0, 0, 0, 0));
    expect(await channel.nextFailure()).toEqual({ id: 0, code: "TOO_LARGE" });
  });

  it("refuses a bundle past 32 MiB before it is sent", async () => {
    const built = { ...(await host.build("huge.ts", PUBLIC_ECHO)), code: new Uint8Array(32 * MIB + 1) };
    expect(await failureOf(host.client.deploy([built]))).toMatchObject({ code: "TOO_LARGE", mayHaveRun: false });
  });

  it("refuses a stranger's deploy before any of it has arrived", async () => {
    const channel = await rawChannel(host.port);
    await channel.attest();
    channel.socket.write(encodeFrameHead(2, { case: "deploy", value: {} }, 100 * MIB));
    expect(await channel.nextFailure()).toEqual({ id: 2, code: "UNAUTHORIZED" });
    channel.socket.destroy();
  });
});

describe("HTTP/1.1", () => {
  const start = () => `POST /${idOf("open")} HTTP/1.1\r\nHost: localhost\r\n`;
  const chunked = "Transfer-Encoding: chunked\r\n\r\n";
  const body = "1\r\n1\r\n0\r\n\r\n";
  const smuggled = () => `${start()}Content-Length: 1\r\n\r\n2`;

  it("serves the requests of which the next cases are variations", async () => {
    const { socket, received } = await rawHttp();
    socket.write(start() + chunked + body + smuggled());
    expect((await received(/ 200 .*\r\n(\d)HTTP\/1.1 200 .*\r\n(\d)$/s)).slice(1)).toEqual(["1", "2"]);
  });

  it.each<[string, () => string]>([
    ["a length, then chunks", () => `${start()}Content-Length: 11\r\n${chunked}${body}`],
    ["chunks, then a length", () => `${start()}Transfer-Encoding: chunked\r\nContent-Length: 11\r\n\r\n${body}`],
    ...["1\r\nContent-Length: 1", "1\r\nContent-Length: 2", "1, 1", "+1", "-1", "0x1", "1 1", "", "9".repeat(20)].map(
      (length): [string, () => string] => [
        `the length ${JSON.stringify(length)}`,
        () => `${start()}Content-Length: ${length}\r\n\r\n1`,
      ],
    ),
    ...[
      "gzip, chunked",
      "chunked, gzip",
      "chunked, chunked",
      "identity",
      "xchunked",
      "",
      `gzip\r\n${chunked.trim()}`,
    ].map((coding): [string, () => string] => [
      `the coding ${JSON.stringify(coding)}`,
      () => `${start()}Transfer-Encoding: ${coding}\r\n\r\n${body}`,
    ]),
    ["chunks in HTTP/1.0", () => `${start().replace("1.1", "1.0")}Connection: keep-alive\r\n${chunked}${body}`],
    ["a chunk's size that is not hex", () => `${start()}${chunked}0x${body}`],
    ["a chunk's size that overflows", () => `${start()}${chunked}1${"0".repeat(15)}${body}`],
    ["a chunk longer than its size", () => `${start()}${chunked}1\r\n11\r\n0\r\n\r\n`],
    ["a bare LF after a chunk's size", () => `${start()}${chunked}1\n1\r\n0\r\n\r\n`],
    ["a bare LF in a chunk's extension", () => `${start()}${chunked}1;a\nb\r\n1\r\n0\r\n\r\n`],
    ["a bare LF after a header", () => `${start()}A: b\n${chunked}${body}`],
    ["a bare CR in a header", () => `${start()}A: b\r${chunked}${body}`],
    ["a folded header", () => `${start()}A: b\r\n ${chunked}${body}`],
    ["a space before a colon", () => `${start()}Transfer-Encoding : chunked\r\n\r\n${body}`],
    ["a NUL in a header", () => `${start()}A: b\0\r\n${chunked}${body}`],
    ["two hosts", () => `${start()}Host: other\r\n${chunked}${body}`],
    ["no host", () => `${start().replace(/Host.*\r\n/, "")}${chunked}${body}`],
    ["another version", () => `${start().replace("1.1", "2.0")}Content-Length: 1\r\n\r\n1`],
  ])("refuses %s, and reads nothing after it", async (_, request) => {
    const { socket, closed, text } = await rawHttp();
    socket.write(request() + smuggled());
    await closed();
    expect(text().match(/HTTP\/1.1 \d{3} /g)).toEqual(["HTTP/1.1 400 "]);
  });

  it.each([
    ["one long header", () => `${start()}Pad: ${"x".repeat(65 * 1024)}`],
    ["many short headers", () => start() + "a:\r\n".repeat(16 * 1024)],
    ["a long path", () => `POST /${"x".repeat(65 * 1024)}`],
    ["long trailers", () => `${start()}${chunked}0\r\nPad: ${"x".repeat(65 * 1024)}`],
  ])("answers %s with 413 before its end", async (_, request) => {
    const { socket, received } = await rawHttp();
    socket.write(request());
    expect((await received(/^HTTP\/1.1 (\d+)/))[1]).toBe("413");
  });
});

describe("HTTP/2", () => {
  const request = (stream: number, flags = Flag.EndHeaders, name = "open") =>
    frame(Frame.Headers, flags, stream, postBlock(`/${idOf(name)}`));
  const ping = frame(Frame.Ping, 0, 0, Buffer.alloc(8));
  const cancel = Buffer.of(0, 0, 0, constants.NGHTTP2_CANCEL);
  /** A header of 4,000 bytes that enters the compression table, and then as many references to it. */
  const repeated = (times: number) =>
    frame(
      Frame.Continuation,
      Flag.EndHeaders,
      1,
      Buffer.concat([Buffer.of(0x40, 1, 0x61, 0x7f, 0xa1, 0x1e), Buffer.alloc(4_000, "x"), Buffer.alloc(times, 0xbe)]),
    );

  it.each<[string, (index: number) => Buffer[]]>([
    ["resets", (index) => [request(2 * index + 1), frame(Frame.Reset, 0, 2 * index + 1, cancel)]],
    ["streams past the limit", (index) => [request(2 * index + 1)]],
    ["CONTINUATION", (index) => [index === 0 ? request(1, 0) : frame(Frame.Continuation, 0, 1)]],
    ["PING", () => [ping]],
    ["SETTINGS", () => [frame(Frame.Settings, 0, 0)]],
    ["empty DATA", (index) => [index === 0 ? request(1) : frame(Frame.Data, 0, 1)]],
  ])("ends a flood of %s, though its sender reads every answer", async (_, framesAt) => {
    const { socket, send, frames, goAways } = await rawHttp2();
    for (let index = 0; index < 1_500 && !socket.destroyed;) {
      const before = frames.length;
      for (const end = index + 100; index < end; index++) send(...framesAt(index));
      send(ping);
      await until(() => socket.destroyed || frames.slice(before).some(({ type }) => type === Frame.Ping));
    }
    expect(goAways().at(-1)?.code).toBe(constants.NGHTTP2_ENHANCE_YOUR_CALM);
  });

  it("lets a connection that does real work ping and cancel without end", async () => {
    const { send, received, goAways } = await rawHttp2();
    for (let stream = 1; stream < 1_600;) {
      for (const end = stream + 200; stream < end; stream += 4) {
        send(request(stream), frame(Frame.Reset, 0, stream, cancel), ping);
        send(request(stream + 2, Flag.EndHeaders | Flag.EndStream));
      }
      await received(Frame.Data, stream - 2);
    }
    expect(goAways()).toEqual([]);
  });

  it("answers headers past 64 KiB with TOO_LARGE", async () => {
    const { send, received } = await rawHttp2();
    send(request(1, 0), repeated(17));
    expect((await received(Frame.Data, 1)).payload.toString()).toContain("TOO_LARGE");
  });

  it("resets a stream whose headers would unpack to 40 MB", async () => {
    const { send, received, frames } = await rawHttp2();
    send(request(1, 0), repeated(10_000));
    await received(Frame.Reset, 1);
    expect(frames.map(({ type }) => type)).not.toContain(Frame.Headers);
  });

  it("ends a connection whose unread replies pass 256 MiB", async () => {
    const { send, closed, goAways } = await rawHttp2();
    for (let stream = 1; stream < 2 * 18; stream += 2) {
      send(
        request(stream, Flag.EndHeaders, "large"),
        frame(Frame.Data, Flag.EndStream, stream, Buffer.from(`${15 * MIB}`)),
      );
    }
    await closed();
    expect(goAways().at(-1)?.code).toBe(constants.NGHTTP2_CANCEL);
  });
});

it("times out a caller who never finishes TLS, and one who never attests", async () => {
  expect((await silentCallers)[1]).toEqual({ id: 0, code: "TIMEOUT" });
});
