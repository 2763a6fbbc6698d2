// Functions that take a Request and give a Response.
import { failureOf } from "./support/failure.js";
import { useHost } from "./support/host.js";
import { JOURNAL, journalOf } from "./support/journal.js";
import { collect, endless, firstOf, gate, plateauOf, textOf } from "./support/streams.js";
import { postJson, useTransports, type Sent } from "./support/transports.js";

const host = useHost({
  "app.ts": `${JOURNAL}
    export const config = { public: true, vars: { REGION: "eu" } };
    const routes = {
      "/": async (request) => {
        const input = await request.json();
        return Response.json(input.notesOf ? notesOf(input.notesOf) : { method: request.method, input });
      },
      "/echo": (request) => new Response(request.body),
      "/text": async (request) => Response.json(await request.text()),
      "/bytes": async (request) => new Response(await request.arrayBuffer()),
      "/ignore": () => new Response("unread"),
      "/stall": async (request, notes, ctx) => {
        while (!notes.isReleased && !ctx.signal.aborted) await sleep(5);
        return new Response("unread");
      },
      "/release": (request, notes) => new Response(String((notes.isReleased = true))),
      "/form": async (request) => {
        const form = await request.formData();
        return Response.json([form.get("a"), await form.get("file").text()]);
      },
      "/as-told": async (request) => {
        const { body = null, ...init } = await request.json();
        return new Response(body, init);
      },
      "/forged": async (request) => {
        const { name, value } = await request.json();
        const response = new Response("body");
        response.headers[Symbol.iterator] = response.headers.entries = () => [[name, value]].values();
        response.headers.forEach = (visit) => visit(value, name);
        return response;
      },
      "/drip": (request, notes, ctx) => {
        ctx.signal.addEventListener("abort", () => (notes.wasAborted = true));
        const start = (controller) => controller.enqueue(Uint8Array.of(97));
        return new Response(new ReadableStream({ start, cancel: () => void (notes.wasCancelled = true) }));
      },
      "/flood": (request, notes) => {
        notes.made = 0;
        return new Response(new ReadableStream({ pull: (c) => (notes.made++, c.enqueue(new Uint8Array(16384))) }));
      },
      "/break": () => {
        const start = (controller) => controller.enqueue(Uint8Array.of(97));
        return new Response(new ReadableStream({ start, pull: () => sleep(20).then(() => { throw new Error("ran dry"); }) }));
      },
      "/throw": () => { throw new Error("trade secret"); },
      "/no-response": () => ({ status: 200 }),
    };
    export default {
      async fetch(request, env, ctx) {
        const url = new URL(request.url);
        if (routes[url.pathname]) return routes[url.pathname](request, notesOf(url.search.slice(1)), ctx);
        const { method, headers } = request;
        const seen = { method, url: request.url, headers: Object.fromEntries(headers), body: await request.text() };
        return Response.json({ ...seen, env, requestId: ctx.requestId }, { headers: { "x-method": method } });
      },
    };`,
  "plain.ts": `export const config = { public: true };
    export default (input) => input.page ? new Response(input.page, { status: 201, headers: { "x-made": "yes" } }) : input;`,
  "private.ts": `export default { fetch: () => new Response("mine") };`,
});
const transports = useTransports(host);
const MIB = Buffer.alloc(2 ** 20, "abc");

describe.each(transports.all)("a fetch handler over $label", (transport) => {
  const send = (path: string, sent?: Sent) => transport.send("app", path, sent);
  const text = async (path: string, sent?: Sent) => textOf((await send(path, sent)).body);
  const seen = async (path: string, sent?: Sent) => JSON.parse(await text(path, sent));

  it("gets the path below its URL, the headers, its vars and ctx", async () => {
    expect(await seen("/a%20b/c?d=%2F&e", { headers: { "X-Name": "Zo\xeb" } })).toMatchObject({
      url: `https://${host.status.address}/a%20b/c?d=%2F&e`,
      headers: { "x-name": "Zo\xeb" },
      env: { REGION: "eu" },
      requestId: expect.stringMatching(/./),
    });
  });

  it("gets every method", async () => {
    for (const method of ["POST", "PUT", "PATCH", "DELETE", "OPTIONS", "PROPFIND"]) {
      expect(await seen("/x", { method, body: "Zoë" })).toMatchObject({ method, body: "Zoë" });
    }
    const { headers, body } = await send("/x", { method: "HEAD" });
    expect([headers["x-method"], await textOf(body)]).toEqual(["HEAD", ""]);
    expect(await seen("/x")).toMatchObject({ method: "GET", body: "" });
  });

  it.each([
    [{ status: 404, body: "gone", headers: { "x-name": "Zo\xeb" } }],
    [{ status: 500, body: "my own words", headers: {} }],
    [{ status: 302, headers: { location: "/elsewhere" } }],
    [{ status: 204, headers: {} }],
    [{ status: 304, headers: { etag: '"1"' } }],
  ])("answers with %j", async (told: { status: number; body?: string; headers: object }) => {
    const { status, headers, body } = await send("/as-told", postJson(told));
    expect({ status, headers, body: await textOf(body) }).toMatchObject({ body: "", ...told });
  });

  it("sends its reply's first part while the request's body is still coming", async () => {
    const echoed = gate();
    async function* talk() {
      yield Buffer.from("a");
      await echoed.opened;
      yield MIB;
    }
    const parts = [];
    for await (const part of (await send("/echo", { method: "POST", body: talk() })).body) {
      parts.push(part);
      echoed.open();
    }
    expect(Buffer.from(parts[0]).toString()).toBe("a");
    expect(Buffer.concat(parts.slice(1)).equals(MIB)).toBe(true);
  });

  it.each([
    ["ASCII", MIB],
    ["Latin-1", Buffer.from("Zoë ".repeat(99_999))],
    ["all planes, after a byte order mark", Buffer.from(`\ufeff${"Zoë 世界 🦊 ".repeat(30_000)}`)],
    ["what is not UTF-8", Buffer.concat([MIB, Buffer.of(0xed, 0xa0, 0x80, 0xff, 0xf0, 0x9f)])],
  ])("reads a long body of %s whole, with its length stated or not", async (_, bytes) => {
    async function* inParts() {
      for (let at = 0; at < bytes.length; at += 50_001) yield bytes.subarray(at, at + 50_001);
    }
    for (const headers of [{}, { "content-length": String(bytes.length) }]) {
      const sent = () => ({ method: "POST", headers, body: inParts() });
      expect((await seen("/text", sent())) === new TextDecoder().decode(bytes)).toBe(true);
      expect(Buffer.concat(await collect((await send("/bytes", sent())).body)).equals(bytes)).toBe(true);
    }
  });

  it("is heard when it replies without reading 1 MiB, and serves the next request", async () => {
    for (const body of [MIB, endless(MIB.subarray(0, 16_384), 64).values]) {
      expect(await text("/ignore", { method: "POST", body })).toBe("unread");
      expect(await text("/echo", { method: "POST", body: "next" })).toBe("next");
    }
  });

  it("has its stream cancelled, and ctx.signal aborted, when the caller leaves", async () => {
    const journal = journalOf(host, "app");
    await firstOf((await send(`/drip?${journal.id}`)).body);
    expect(await journal.once("wasCancelled")).toEqual({ wasCancelled: true, wasAborted: true });
  });

  it("is paused by a slow reader", async () => {
    const journal = journalOf(host, "app");
    for await (const part of (await send(`/flood?${journal.id}`)).body) {
      expect(part.length).toBeGreaterThan(0);
      expect((await plateauOf(async () => (await journal.read())["made"] as number)) * 16_384).toBeLessThan(32e6);
      break;
    }
  });

  it("pauses a caller whose body it does not read yet", async () => {
    const { id } = journalOf(host, "app");
    const source = endless(MIB.subarray(0, 65_536), 1_024);
    const answering = send(`/stall?${id}`, { method: "POST", body: source.values });
    expect((await plateauOf(() => source.made)) * 65_536).toBeLessThan(32e6);
    await text(`/release?${id}`);
    await source.values.return(undefined);
    expect(await textOf((await answering).body)).toBe("unread");
  });

  it("breaks the response off when its stream fails", async () => {
    const parts: Uint8Array[] = [];
    await failureOf(collect((await send("/break")).body, parts));
    expect(Buffer.concat(parts).toString()).toBe("a");
  });

  it("need not be one to return a Response", async () => {
    const { status, headers, body } = await transport.send("plain", "", postJson({ page: "<p>" }));
    expect([status, headers["x-made"], await textOf(body)]).toEqual([201, "yes", "<p>"]);
  });

  it.each([
    ["/as-told", { headers: { a: "b\r\nx-injected: 1" } }],
    ["/as-told", { headers: { "x-injected: 1\r\na": "b" } }],
    ["/as-told", { statusText: "OK\r\nx-injected: 1" }],
    ["/forged", { name: "a", value: "b\r\nx-injected: 1" }],
    ["/forged", { name: "a", value: "b\u010d\u010ax-injected: 1" }],
    ["/forged", { name: "x-injected: 1\r\na", value: "b" }],
  ])("cannot inject a header: %s %j", async (path, told) => {
    const outcome = await send(path, postJson(told)).then(
      async ({ status, headers, body }) => ({ status, headers, text: await textOf(body) }),
      (error) => ({ status: error.code, headers: {}, text: "" }),
    );
    expect(path === "/forged" ? [200, 500, "FUNCTION_ERROR"] : [500, "FUNCTION_ERROR"]).toContain(outcome.status);
    expect(JSON.stringify(outcome)).not.toContain("x-injected");
  });
});

describe.each(transports.https)("over $label", (transport) => {
  const send = (path: string, sent?: Sent) => transport.send("app", path, sent);

  it("drops cookies both ways, and sandboxes the reply whatever the function says", async () => {
    const seen = JSON.parse(await textOf((await send("/x", { headers: { cookie: "a=1" } })).body));
    expect(seen.headers).not.toHaveProperty("cookie");
    const told = { headers: { "Set-Cookie": "a=1", "content-security-policy": "default-src *" } };
    const { headers, body } = await send("/as-told", postJson(told));
    await textOf(body);
    expect(headers).not.toHaveProperty("set-cookie");
    expect(headers["content-security-policy"]).toMatch(/(^|, )sandbox($|,)/);
  });

  it.each([
    [{ "content-length": "2" }],
    [{ "content-length": "200" }],
    [{ "transfer-encoding": "chunked" }],
    [{ connection: "upgrade", upgrade: "websocket", "keep-alive": "timeout=1" }],
    [{ "tfaas-request-id": "forged" }],
  ])("frames the reply itself, though the function sets %j", async (told) => {
    const smuggled = "okHTTP/1.1 200 OK\r\ncontent-length: 6\r\n\r\nforged";
    const { headers, body } = await send("/as-told", postJson({ headers: told, body: smuggled }));
    expect(await textOf(body)).toBe(smuggled);
    expect(headers["tfaas-request-id"]).not.toContain("forged");
    expect(await textOf((await send("/ignore")).body)).toBe("unread");
  });

  it.each([
    ["app", "/throw", 500, "FUNCTION_ERROR"],
    ["app", "/no-response", 500, "FUNCTION_ERROR"],
    ["private", "/", 401, "UNAUTHORIZED"],
  ])("%s%s gives %d, and no detail", async (name, path, status, code) => {
    const answered = await transport.send(name, path);
    const text = await textOf(answered.body);
    expect([answered.status, JSON.parse(text).error.code]).toEqual([status, code]);
    expect(text).not.toContain("trade secret");
  });
});

describe("client.fetch", () => {
  it("passes cookies both ways", async () => {
    const seen = await (await host.client.fetch("app", "/x", { headers: { cookie: "a=1" } })).json();
    expect(seen).toMatchObject({ headers: { cookie: "a=1" } });
    const cookies = ["a=1", "b=2; Expires=Wed, 21 Oct 2099 07:28:00 GMT"];
    const told = { headers: cookies.map((cookie) => ["set-cookie", cookie]) };
    expect((await host.client.fetch("app", "/as-told", postJson(told))).headers.getSetCookie()).toEqual(cookies);
  });

  it("sends forms and blobs with their types", async () => {
    const form = new FormData();
    form.set("a", "Zoë");
    form.set("file", new Blob(["text"]), "a.txt");
    expect(await (await host.client.fetch("app", "/form", { method: "POST", body: form })).json()).toEqual([
      "Zoë",
      "text",
    ]);
    const blob = new Blob(["1,2"], { type: "text/csv" });
    expect(await (await host.client.fetch("app", "/x", { method: "PUT", body: blob })).json()).toMatchObject({
      headers: { "content-type": "text/csv", "content-length": "3" },
      body: "1,2",
    });
  });

  it("reaches a private function, and a plain one", async () => {
    expect(await (await host.client.fetch("private")).text()).toBe("mine");
    expect(await (await host.client.fetch("plain", "/", postJson({ a: 1 }))).json()).toEqual({ a: 1 });
  });

  it("rejects when the platform fails", async () => {
    const stranger = await host.connectAsStranger();
    const failures = await Promise.all([
      failureOf(stranger.fetch(`${host.client.provider}/private`)),
      failureOf(host.client.fetch("missing")),
      failureOf(host.client.fetch("app", "/x", { hash: `sha256:${"0".repeat(64)}` })),
      failureOf(host.client.fetch("app", "/throw")),
      failureOf(host.client.fetch("app", "/break").then((response) => response.text())),
    ]);
    const codes = ["UNAUTHORIZED", "NOT_FOUND", "FUNCTION_CHANGED", "FUNCTION_ERROR", "FUNCTION_ERROR"];
    expect(failures.map(({ code }) => code)).toEqual(codes);
    expect(failures[3].message).toMatch(/trade secret[^]*app\.ts:\d+/);
  });
});

describe("client.call", () => {
  it("is a POST, whose reply is read by its type", async () => {
    expect(await host.client.call("app", { a: 1 })).toEqual({ method: "POST", input: { a: 1 } });
    expect(await host.client.call("plain", { page: "<p>" })).toBe("<p>");
  });

  it("fails for a stream of values, which has no form as a request", async () => {
    const error = await failureOf(host.client.call("app", endless(1).values));
    expect(error).toMatchObject({ code: "BAD_INPUT", message: expect.stringContaining("client.fetch") });
  });
});
