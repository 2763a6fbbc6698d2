// Calls by sealed envelopes. Each is also HPKE between @hpke/core, which seals, and OpenSSL, which opens.
import { randomBytes } from "node:crypto";
import { PassThrough } from "node:stream";
import { openReply } from "../sdk/index.js";
import { generateKeyLine } from "../sdk/protocol/provider-key.js";
import { useDomains } from "./support/domains.js";
import { deliver, ENVELOPE_PATH, useProxy } from "./support/envelopes.js";
import { failureOf } from "./support/failure.js";
import { ECHO, PUBLIC_ECHO, renamed, useHost } from "./support/host.js";
import { overHttp1, overHttp2, startProxy, wholeOf } from "./support/proxy.js";
import { collect, endless, firstOf, plateauOf, valuesOf } from "./support/streams.js";
import { until } from "./support/until.js";

const host = useHost({
  "echo.ts": ECHO,
  "site.ts": PUBLIC_ECHO,
  "who.ts": `export default (input, ctx) => {
    if (input === "throw") throw new Error("no good");
    return [ctx.requestId, input];
  };`,
  "flow.ts": `let made = 0, ended = 0;
    async function* flood(size) {
      made = 0;
      try { for (;; made++) { yield new Uint8Array(size); if (size === 1) await new Promise((r) => setTimeout(r, 20)); } }
      finally { ended++; }
    }
    export default (size) => (size ? flood(size) : { made, ended });`,
  "sum.ts": `export default async (parts) => {
    let bytes = 0;
    for await (const part of parts) { bytes += part.length; await new Promise((r) => setTimeout(r, 1)); }
    return bytes;
  };`,
  "app.ts": `export default { fetch: async (request) => new Response(await request.arrayBuffer(), {
    status: 201, headers: { seen: [request.method, new URL(request.url).search, request.headers.get("note")].join() } }) };`,
});
const flow = () => host.client.call("flow") as Promise<{ made: number; ended: number }>;

describe.each([
  ["HTTP/1.1", overHttp1],
  ["HTTP/2", overHttp2],
])("through a proxy, over %s", (_, over) => {
  const way = useProxy(host, over);

  it("attests the same enclave, and calls a private function as its owner", async () => {
    expect(way.client.attestation).toEqual(host.client.attestation);
    const inputs = [{ a: [1, "é"] }, null, new Uint8Array(), 7];
    expect(await Promise.all(inputs.map((input) => way.client.function("echo")(input)))).toEqual(inputs);
  });

  it("carries inputs and outputs of many chunks", async () => {
    const bytes = randomBytes(1_500_000);
    expect(bytes.equals((await way.client.call("echo", bytes)) as Uint8Array)).toBe(true);
    expect(await way.client.call("sum", valuesOf(Array(30).fill(new Uint8Array(50_000))))).toBe(1_500_000);
  });

  it("carries an HTTP request, of which the proxy sees nothing", async () => {
    way.proxy.takeLog();
    const init = { method: "PUT", headers: { note: "hush-header" }, body: "hush-body" };
    const response = await way.client.fetch("app", "/x?hush-query", init);
    expect([response.status, response.headers.get("seen")]).toEqual([201, "PUT,?hush-query,hush-header"]);
    expect(await response.text()).toBe("hush-body");
    const log = way.proxy.takeLog();
    expect(log).toContain(ENVELOPE_PATH);
    expect(log).not.toMatch(new RegExp(`hush|${host.client.provider}`));
  });

  it("gives each value as it is made, and cancels the call when the caller leaves", async () => {
    const { ended } = await flow();
    expect(await firstOf(way.client.stream("flow", 1))).toEqual(new Uint8Array(1));
    await until(async () => (await flow()).ended > ended);
  });

  it("pauses a function for a slow reader, and goes on when it reads", async () => {
    const values = way.client.stream("flow", 100_000);
    await values.next();
    const made = await plateauOf(async () => (await flow()).made);
    expect(made).toBeLessThan(1_000);
    while ((await flow()).made === made) await values.next();
    await values.return();
    way.proxy.takeLog();
  });

  it("refuses a stranger before the body has been sent", async () => {
    const stranger = await host.connectAsStranger();
    const { envelope, open } = await stranger.seal(`${host.client.provider}/echo`, new Uint8Array(500_000));
    const body = new PassThrough();
    body.write(envelope.subarray(0, 70_000));
    const reply = await way.forward({ method: "POST", path: ENVELOPE_PATH, headers: {}, body });
    const parts = [];
    for await (const part of reply.body) if (parts.push(part)) break;
    expect(await failureOf(open(Buffer.concat(parts)))).toMatchObject({ code: "UNAUTHORIZED" });
    body.destroy();
  });

  it("lets any page call, and read a refusal", async () => {
    const ask = (method: string, path: string) => way.forward({ method, path, headers: {}, body: Buffer.alloc(0) });
    const replies = [
      await ask("OPTIONS", ENVELOPE_PATH),
      await ask("POST", ENVELOPE_PATH),
      await ask("GET", ENVELOPE_PATH),
      await ask("GET", "/.well-known/tfaas/evidence?nonce=00"),
    ];
    await Promise.all(replies.map(({ body }) => wholeOf(body)));
    expect(replies.map(({ status }) => status)).toEqual([204, 400, 404, 400]);
    for (const { headers } of replies) expect(headers["access-control-allow-origin"]).toBe("*");
    expect(replies[0].headers["access-control-allow-headers"]).toBe("*");
  });
});

describe("a client that calls by envelopes", () => {
  const way = useProxy(host);
  const domains = useDomains(host);

  it("gets errors under seal, with the owner's source-mapped stack", async () => {
    way.proxy.takeLog();
    const error = await failureOf(way.client.call("who", "throw"));
    expect(error).toMatchObject({ code: "FUNCTION_ERROR", mayHaveRun: true });
    expect(error.message).toMatch(/no good\n.*who\.ts:2/);
    expect(way.proxy.takeLog()).not.toMatch(/no good|who\.ts/);
  });

  it("is served by the code that it names, or not at all", async () => {
    const error = await failureOf(way.client.call("echo", 1, { hash: `sha256:${"0".repeat(64)}` }));
    expect(error).toMatchObject({ code: "FUNCTION_CHANGED", mayHaveRun: false });
  });

  it("holds a proxy to the pins of a lock that knows the host by another name", async () => {
    const { mode, realm, council, tenants, epoch, measurement } = host.client.attestation;
    const { id, hash } = await host.client.describe("site");
    // The wrong hash sorts first.
    const pins = {
      mode,
      realm,
      council,
      tenants,
      epoch,
      measurement,
      functions: { [id]: [`sha256:${"0".repeat(64)}`, hash] },
    };
    const lockOf = (pinned: typeof pins) => ({ version: 1, hosts: { "prod.example:443": pinned } });
    const caller = await way.connect({ lock: lockOf(pins), key: await generateKeyLine() });
    expect(await caller.call("site", 1)).toBe(1);
    expect((await failureOf(caller.seal("site", 1))).message).toContain("several hashes");
    const refused = await failureOf(way.connect({ lock: lockOf({ ...pins, realm: "0".repeat(32) }) }));
    expect(refused.code).toBe("ATTESTATION_FAILED");
  });

  it("changes nothing in the registry, even as the owner", async () => {
    const before = await way.client.list();
    const copy = renamed(await host.build("echo.ts", ECHO), "copy");
    for (const change of [() => way.client.deploy([copy]), () => way.client.delete("echo")]) {
      expect(await failureOf(change())).toMatchObject({ code: "UNAUTHORIZED", mayHaveRun: false });
    }
    expect(await host.client.list()).toHaveLength(before.length);
  });

  it("gives up a call on time, and fails those in flight when it is closed", async () => {
    const client = await way.connect();
    expect((await failureOf(client.call("flow", 1, { timeoutMs: 100 }))).code).toBe("TIMEOUT");
    const values = client.stream("flow", 1);
    await values.next();
    await client.close();
    expect(await failureOf(collect(values))).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: true });
    expect(await failureOf(client.call("echo"))).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: false });
  });

  it("sends nothing of an input that has no end", async () => {
    const [source, { envelopes }] = [endless(new Uint8Array(1 << 20)), way.proxy.counts];
    expect(await failureOf(way.client.call("sum", source.values))).toMatchObject({
      code: "TOO_LARGE",
      mayHaveRun: false,
    });
    expect(way.proxy.counts.envelopes).toBe(envelopes);
    await until(() => source.isClosed);
  });

  it("works on a provider's domain, for that provider's functions alone", async () => {
    await domains.serve(host.client, "app.example.com");
    const proxy = await startProxy(overHttp1(() => host.port, { servername: "app.example.com" }));
    try {
      const client = await way.connect({ host: proxy.url });
      expect(await client.call("echo", 1)).toBe(1);
      expect((await failureOf(client.call(`${"0".repeat(32)}/echo`))).message).toContain("another provider's");
    } finally {
      proxy.close();
    }
  });

  it("says what is wrong with a URL", async () => {
    for (const url of ["", "ftp://127.0.0.1", `${way.proxy.url}/?x`, "/relative"]) {
      expect((await failureOf(way.connect({ host: url }))).message).toContain("Envelopes need the host's URL");
    }
    way.proxy.meddle = () => async () => ({ status: 200, headers: {}, body: Buffer.from("<html>Welcome</html>") });
    expect((await failureOf(way.connect())).message).toContain("Check that it leads to a tfaas host");
  });

  it("after a restart, repeats no call, attests again, and can still deliver what was sealed for a queue", async () => {
    const client = await way.connect();
    const { envelope, requestId, replyKey } = await host.client.seal("who", "later");
    await host.stop();
    await host.start();
    // The new enclave cannot know what the old one ran. If the client happened to attest first, the call just works.
    const first = await client.call("echo", 1).catch((error) => error.mayHaveRun);
    expect([true, 1]).toContain(first);
    expect(await client.call("echo", 2)).toBe(2);

    const replies = [await deliver(host, envelope), await deliver(host, envelope)];
    for (const { body } of replies) expect(await openReply(replyKey, body)).toEqual([requestId, "later"]);
    expect(replies[0].body.subarray(32).equals(replies[1].body.subarray(32))).toBe(false);
  });
});

describe("a call that is sealed for a queue", () => {
  it("gives its output, or its error, which never says that no delivery ran", async () => {
    const sealed = await host.client.seal("sum", valuesOf(["ab", "c"]));
    expect(await sealed.open(new Response((await deliver(host, sealed.envelope)).body))).toBe(3);
    for (const [name, code] of [
      ["who", "FUNCTION_ERROR"],
      ["missing", "NOT_FOUND"],
    ]) {
      const { envelope, requestId, open } = await host.client.seal(name, "throw");
      const { status, body } = await deliver(host, envelope);
      expect([status, await failureOf(open(body))]).toMatchObject([200, { code, requestId, mayHaveRun: true }]);
    }
  });

  it("names what is wrong with a key or a reply", async () => {
    const { replyKey } = await host.client.seal("echo");
    expect((await failureOf(openReply(replyKey.slice(0, -1), new Uint8Array()))).code).toBe("BAD_INPUT");
    expect((await failureOf(openReply(replyKey, "text" as never))).code).toBe("BAD_INPUT");
    const { status, body } = await deliver(host, Buffer.alloc(200, 1));
    expect((await failureOf(openReply(replyKey, new Response(body, { status })))).message).toContain(
      "does not have the key",
    );
  });
});
