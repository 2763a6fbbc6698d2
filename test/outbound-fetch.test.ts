// A function's `fetch`, towards servers that it may reach.
import { createHash } from "node:crypto";
import { once } from "node:events";
import type { RequestListener } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { LOOPBACK_RANGES } from "../sdk/host/listen.js";
import { certify } from "./support/certificates.js";
import { failureOf } from "./support/failure.js";
import { renamed, useHost } from "./support/host.js";
import { collect, gate, plateauOf } from "./support/streams.js";
import { until } from "./support/until.js";
import { fetcherSource, mirror, redirect, upstream, type Fetched, type Upstream } from "./support/upstream.js";

const host = useHost(undefined, { allowEgress: LOOPBACK_RANGES });
const TEXT = "Zoë ".repeat(50_000);
let handle: RequestListener;
let secure: Upstream;
let plain: Upstream;
let pooled: Upstream;

beforeAll(async () => {
  const issuer = await certify("Test CA", { ca: true });
  const certificate = { issuer, hosts: ["localhost", "127.0.0.1"] };
  const serve: RequestListener = (request, response) => handle(request, response);
  [secure, plain, pooled] = await Promise.all([
    upstream(serve, certificate),
    upstream(serve),
    upstream(serve, certificate),
  ]);
  const config = { egress: [secure.rule, `localhost:${secure.port}`, plain.rule, pooled.rule], caCerts: [issuer.pem] };
  const fetcher = await host.build("fetcher.ts", fetcherSource(config));
  const proxy = await host.build(
    "proxy.ts",
    `export const config = ${JSON.stringify(config)};
    export default { fetch: ({ method, body }) => fetch("${secure.origin}", { method, body, duplex: "half" }) };`,
  );
  const small = await host.build("small.ts", fetcherSource({ ...config, memoryMb: 16 }));
  await host.client.deploy([fetcher, renamed(fetcher, "twin"), proxy, small]);
});
beforeEach(() => void (handle = mirror));
afterAll(() => [secure, plain, pooled].forEach((server) => server.close()));

const fetched = (url: string, init = {}, name = "fetcher") =>
  host.client.call(name, { url, ...init }) as Promise<Fetched>;

async function mirrored(url: string, init?: object, name?: string) {
  const { error, text = "" } = await fetched(url, init, name);
  expect(error).toBeUndefined();
  return JSON.parse(text);
}

describe("a request", () => {
  it("arrives whole, over TLS or without", async () => {
    for (const { origin, address } of [secure, plain]) {
      const init = { method: "PUT", headers: { "X-Name": "Zo\xeb" }, body: TEXT };
      expect(await mirrored(`${origin}/a b?c=é#fragment`, init)).toMatchObject({
        method: "PUT",
        url: "/a%20b?c=%C3%A9",
        headers: { host: address, "x-name": "Zo\xeb", "content-length": String(Buffer.byteLength(TEXT)) },
        body: TEXT,
      });
    }
  });

  it("gives a body only if it matches the strongest hash in `integrity`", async () => {
    handle = (_, response) => response.end(TEXT);
    const hashOf = (name: string, text: string) => `${name}-${createHash(name).update(text).digest("base64")}`;
    for (const integrity of [hashOf("sha256", TEXT), `${hashOf("sha256", "other")} ${hashOf("sha512", TEXT)}`]) {
      expect((await fetched(plain.origin, { integrity })).text).toBe(TEXT);
    }
    for (const integrity of [hashOf("sha384", "other"), `${hashOf("sha256", TEXT)} ${hashOf("sha512", "other")}`]) {
      expect((await fetched(plain.origin, { integrity })).error?.message).toMatch(/does not match `integrity`/);
    }
  });

  it("names its server in the handshake, unless that is an address", async () => {
    expect((await mirrored(`https://localhost:${secure.port}`)).servername).toBe("localhost");
    expect((await mirrored(secure.origin)).servername).toBe(false);
  });

  it("cannot hide another in its body", async () => {
    const body = "aGET /smuggled HTTP/1.1\r\nhost: localhost\r\n\r\n";
    const urls: unknown[] = [];
    handle = (request, response) => urls.push(request.url) && mirror(request, response);
    for (const headers of [{ "content-length": "1" }, { "transfer-encoding": "chunked" }]) {
      const { error, text = "" } = await fetched(plain.origin, { method: "POST", headers, body });
      expect(error ? error.name : JSON.parse(text).body).toBe(error ? "TypeError" : body);
    }
    await mirrored(plain.origin);
    expect(urls).not.toContain("/smuggled");
  });

  it.each<[string, RequestListener]>([
    ["before the response", () => undefined],
    ["in the body", (_, response) => response.write("a")],
  ])("is given up %s when its signal aborts, and its connection is closed", async (_, stall) => {
    let closed: Promise<unknown> | undefined;
    handle = (request, response) => {
      closed = once(response, "close");
      stall(request, response);
    };
    expect((await fetched(plain.origin, { abortAfterMs: 300 })).error?.name).toBe("TimeoutError");
    expect(await closed).toEqual([]);
  });
});

describe("a response", () => {
  it("has its status and headers, whatever they are", async () => {
    handle = (_, response) => {
      response.writeEarlyHints({ link: "</a>; rel=preload" });
      response.writeHead(418, ["x-twice", "a", "X-Twice", "b"]).end("tea");
    };
    const expected = { status: 418, url: `${secure.origin}/`, redirected: false, headers: { "x-twice": "a, b" } };
    expect(await fetched(secure.origin)).toMatchObject({ ...expected, text: "tea" });
  });

  it("has no body for HEAD, 204 and 304, whatever its length says", async () => {
    handle = ({ url = "" }, response) => response.writeHead(Number(url.slice(1)), { "content-length": 5 }).end();
    expect(await fetched(`${secure.origin}/200`, { method: "HEAD" })).toMatchObject({ status: 200, text: "" });
    for (const status of [204, 304])
      expect(await fetched(`${secure.origin}/${status}`)).toMatchObject({ status, text: "" });
  });

  it("may end with its connection", async () => {
    handle = ({ socket }) => socket.end("HTTP/1.1 200 OK\r\n\r\nall of it");
    for (const { origin } of [secure, plain]) expect((await fetched(origin)).text).toBe("all of it");
  });

  it.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
    ["br", brotliCompressSync],
  ])("in %s is decoded", async (encoding, compress) => {
    handle = (_, response) => response.writeHead(200, { "content-encoding": encoding }).end(compress(TEXT));
    expect((await fetched(secure.origin)).text).toBe(TEXT);
  });

  it.each([
    ["short of its length", "HTTP/1.1 200 OK\r\ncontent-length: 10\r\n\r\nshort"],
    ["short of its last chunk", "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n5\r\nshort\r\n"],
    ["cut in its head", "HTTP/1.1 200 OK\r\ncontent-le"],
    ["empty", ""],
    ["not HTTP", "220 mail ready\r\n"],
    ["of two lengths", "HTTP/1.1 200 OK\r\ncontent-length: 1\r\ncontent-length: 2\r\n\r\nab"],
    ["past 64 KiB of headers", `HTTP/1.1 200 OK\r\na: ${"b".repeat(200_000)}\r\ncontent-length: 0\r\n\r\n`],
    ["not the gzip that it claims", "HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\ncontent-length: 5\r\n\r\nplain"],
  ])("that is %s is an error", async (_, bytes) => {
    handle = ({ socket }) => socket.end(bytes);
    for (const { origin } of [secure, plain]) expect((await fetched(origin)).error?.name).toBe("TypeError");
  });

  it("that ends with its TCP connection, but not with TLS, is an error, as the host could have cut it", async () => {
    handle = ({ socket }) => socket.write("HTTP/1.1 200 OK\r\n\r\npart of it", () => socket.destroy());
    expect((await fetched(secure.origin)).error?.name).toBe("TypeError");
  });

  it("counts toward the function's memory, after decoding", async () => {
    const bomb = gzipSync(Buffer.alloc(64e6), { level: 1 });
    handle = (_, response) => response.writeHead(200, { "content-encoding": "gzip" }).end(bomb);
    expect((await failureOf(fetched(secure.origin, {}, "small"))).code).toBe("MEMORY_LIMIT");
  });
});

describe("a redirect", () => {
  const post = { method: "POST", body: "data", headers: { authorization: "secret", "content-type": "text/csv" } };

  it.each([301, 302, 303])("with %d turns a POST into a GET", async (status) => {
    const seen = await mirrored(redirect(secure, "/next", status), post);
    expect(seen).toMatchObject({ method: "GET", url: "/next", body: "", headers: { authorization: "secret" } });
    expect(seen.headers).not.toHaveProperty("content-type");
  });

  it.each([307, 308])("with %d keeps the method and body, but not authorization across origins", async (status) => {
    const seen = await mirrored(redirect(secure, `https://localhost:${secure.port}/next`, status), post);
    expect(seen).toMatchObject({ method: "POST", body: "data", headers: { host: `localhost:${secure.port}` } });
    expect(seen.headers).not.toHaveProperty("authorization");
  });

  it("is followed, shown or refused, as the request says", async () => {
    const url = redirect(secure, "/next");
    expect(await fetched(url)).toMatchObject({ status: 200, redirected: true, url: `${secure.origin}/next` });
    expect(await fetched(url, { redirect: "manual" })).toMatchObject({ status: 302, headers: { location: "/next" } });
    expect((await fetched(url, { redirect: "error" })).error?.name).toBe("TypeError");
  });

  it("is followed twenty times at most", async () => {
    let requests = 0;
    handle = (_, response) => response.writeHead(302, { location: `/${++requests}` }).end();
    expect((await fetched(plain.origin)).error).toEqual({
      name: "TypeError",
      message: expect.stringMatching(/redirect/),
    });
    expect(requests).toBe(21);
  });
});

describe("bodies stream", () => {
  it("both ways at once", async () => {
    handle = (request, response) => request.pipe(response);
    const echoed = gate();
    async function* talk() {
      yield "a";
      await echoed.opened;
      yield TEXT;
    }
    const parts = [];
    for await (const part of (await host.client.fetch("proxy", "/", { method: "POST", body: talk() })).body!) {
      parts.push(part);
      echoed.open();
    }
    expect(Buffer.concat(parts).toString()).toBe(`a${TEXT}`);
  });

  it("no faster than the function's caller reads, and stop when it leaves", async () => {
    const server = { sentBytes: 0, isClosed: false };
    handle = (_, response) => {
      const part = Buffer.alloc(65_536);
      const pour = () => {
        while ((server.sentBytes += part.length) < 2 ** 28 && response.write(part));
      };
      response.on("drain", pour).on("close", () => (server.isClosed = true));
      pour();
    };
    const response = await host.client.fetch("proxy");
    expect(await plateauOf(() => server.sentBytes)).toBeLessThan(32e6);
    await response.body?.cancel();
    await until(() => server.isClosed);
  });

  it("and a reply that is cut short breaks the function's own", async () => {
    const started = gate();
    handle = (_, response) => response.write("a", () => started.opened.then(() => response.destroy()));
    const response = await host.client.fetch("proxy");
    started.open();
    expect((await failureOf(collect(response.body!))).code).toBe("FUNCTION_ERROR");
  });
});

describe("a connection", () => {
  const portOf = async (name: string) => (await mirrored(pooled.origin, {}, name)).peerPort;

  it("is used again by its function and by no other, and is closed after 4 s idle", async () => {
    const ports = [await portOf("fetcher"), await portOf("twin"), await portOf("fetcher"), await portOf("twin")];
    const idleSince = Date.now();
    expect(ports.slice(2)).toEqual(ports.slice(0, 2));
    expect(pooled.seen.connections).toBe(2);
    await pooled.quiet();
    expect(Date.now() - idleSince).toBeGreaterThan(3_000);
    expect(Date.now() - idleSince).toBeLessThan(10_000);
  });

  it("is replaced when the server has closed it, or has sent more than was asked for", async () => {
    const reply = "HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n";
    for (const misbehave of ["end", "write"] as const) {
      handle = ({ socket }) => socket[misbehave](`${reply}ok${misbehave === "write" ? `${reply}no` : ""}`);
      expect((await fetched(pooled.origin)).text).toBe("ok");
      await sleep(50);
      handle = mirror;
      expect(await mirrored(`${pooled.origin}/next`)).toMatchObject({ url: "/next" });
    }
  });
});
