// Recorded calls run again to the same outputs, and new code is held to them.
import { statSync } from "node:fs";
import { join } from "node:path";
import { replay } from "../testing/index.js";
import { failureOf } from "./support/failure.js";
import { useHost } from "./support/host.js";
import { upstream, type Upstream } from "./support/upstream.js";

const host = useHost(
  { "die.ts": "export default (sides: number) => Math.ceil(Math.random() * sides);" },
  {
    allowEgress: ["127.0.0.1/32"],
  },
);
let server: Upstream;

beforeAll(async () => {
  server = await upstream((request, response) => {
    const answer = () => response.end(request.url!.startsWith("/fixed") ? "700" : String(Math.random()));
    if (request.url!.startsWith("/reset")) request.socket.destroy();
    else if (request.url!.startsWith("/never")) request.resume();
    else if (request.url!.startsWith("/pieces")) response.write("first ", () => setTimeout(answer, 5));
    else setTimeout(answer, Math.random() * 6);
  });
});
afterAll(() => server.close());

const source = (body: string, config = {}) => `
  export const config = ${JSON.stringify({ record: true, egress: [server.rule], calls: ["die"], ...config })};
  const origin = "${server.origin}";
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const get = (path, init) => fetch(origin + path, init).then((response) => response.text());
  ${body}`;
const handler = (body: string, config = {}) => source(`export default async function (input, ctx) { ${body} }`, config);
const outcomeOf = async (name: string, requestId: string) =>
  (await replay(await host.client.recording(name), { requestId })).calls[0];

describe("a thousand calls", () => {
  const busy = (extra = "") =>
    handler(`
      ${extra}
      const order = [];
      const note = (name) => (value) => order.push([name, value, Date.now(), performance.now(), Math.random()]);
      const work = [
        get("/a?" + crypto.randomUUID()).then(note("a")),
        get("/pieces", { method: "POST", body: String(input) }).then(note("b")),
        sleep(Math.random() * 8).then(note("timer")),
        ctx.call("die", 1e9).then(note("die")),
      ];
      const first = await Promise.race(work);
      await Promise.all(work);
      if (Math.random() < 0.05) throw new Error("unlucky " + Math.random());
      const bytes = [...crypto.getRandomValues(new Uint8Array(4))];
      return { id: ctx.requestId, caller: ctx.caller, first, order, bytes, origin: performance.timeOrigin };`);
  const outputs = new Map();

  beforeAll(async () => {
    await host.deploy({ "busy.js": busy() });
    const inputs = Array(1000).keys();
    const keepCalling = async () => {
      for (const input of inputs) {
        await host.client.call("busy", input).then(
          (output) => outputs.set(output.id, output),
          (error) => expect(error.message).toMatch(/unlucky/),
        );
      }
    };
    await Promise.all(Array.from({ length: 16 }, keepCalling));
  }, 180_000);

  it("that race timers, fetches and calls replay to the same outputs, with no outside effect", async () => {
    const orders = new Set([...outputs.values()].map(({ order }) => order.map(([name]) => name).join()));
    expect(orders.size).toBeGreaterThan(1);
    expect(new Set([...outputs.values()].map(({ order }) => order[0][4])).size).toBe(outputs.size);

    const seenBefore = { ...server.seen };
    const report = await replay(await host.client.recording("busy"));
    expect(report).toMatchObject({ same: 1000, different: 0, skipped: 0, trimmed: 0, dropped: 0 });
    expect(server.seen).toEqual(seenBefore);

    const [requestId, output] = [...outputs].at(-1);
    expect(await outcomeOf("busy", requestId)).toMatchObject({ status: "same", recorded: { output } });
  }, 180_000);

  it("are the same under new code that only adds a log line and timers", async () => {
    const extra = `console.log("called", input); setTimeout(() => console.log("slow"), 2); setInterval(() => {}, 50);
      clearTimeout(setTimeout(() => {}, 1)); ctx.tag("new");`;
    const code = await host.build("next.js", busy(extra));
    const report = await replay(await host.client.recording("busy"), { code });
    expect(report.calls.filter(({ status }) => status !== "same")).toEqual([]);
  }, 180_000);
});

it("repeats all that OpenSSL draws, and gives each call a seed of its own", async () => {
  const body = `
    import { generateKeyPairSync, publicEncrypt, randomBytes, randomInt, sign, constants, createECDH } from "node:crypto";
    export default async function () {
      const rsa = generateKeyPairSync("rsa", { modulusLength: 1024 });
      const ec = await crypto.subtle.generateKey({ name: "ECDSA", namedCurve: "P-384" }, true, ["sign"]);
      const data = randomBytes(8);
      const drawn = [data, randomInt(2 ** 40), createECDH("prime256v1").generateKeys("hex")];
      for (let round = 0; round < 3; round++) {
        await sleep(1);
        drawn.push(
          sign("sha256", data, { key: rsa.privateKey, padding: constants.RSA_PKCS1_PSS_PADDING }),
          publicEncrypt(rsa.publicKey, data),
          Buffer.from(await crypto.subtle.sign({ name: "ECDSA", hash: "SHA-256" }, ec.privateKey, data)),
          generateKeyPairSync("ed25519").publicKey.export({ format: "jwk" }).x,
          rsa.privateKey.export({ format: "pem", type: "pkcs8", cipher: "aes-256-cbc", passphrase: "p" }),
        );
      }
      return drawn.map((value) => (typeof value === "object" ? value.toString("hex") : value));
    }`;
  await host.deploy({ "keys.js": source(body) });
  const drawn = (await Promise.all([1, 2, 3].map(() => host.client.call("keys")))).flat();
  expect(new Set(drawn).size).toBe(3 * 18);
  expect(await replay(await host.client.recording("keys"))).toMatchObject({ same: 3, different: 0 });
});

it("lets no collection be seen, and repeats WebAssembly's compilation in order", async () => {
  await host.deploy({
    "weak.js": handler(
      `
      const order = [];
      const registry = new FinalizationRegistry(() => order.push("collected"));
      const weak = new WeakRef({});
      registry.register({}, 0);
      const compiled = WebAssembly.compile(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])).then(() => order.push("wasm"));
      for (let round = 0; round < 40; round++) {
        globalThis.garbage = new Array(1e6).fill(round);
        await sleep(1);
      }
      await compiled;
      return [weak.deref(), order];`,
      { memoryMb: 48 },
    ),
  });
  expect(await host.client.call("weak")).toEqual([{}, ["wasm"]]);
  expect(await replay(await host.client.recording("weak"))).toMatchObject({ same: 1 });
});

it("replays streams, HTTP, failed fetches and every way of ending, with old code and new", async () => {
  const shapes = source(
    `async function* doubled(values) { for await (const value of values) yield [value, Math.random()]; }
    export default async function (input, ctx) {
      if (input?.[Symbol.asyncIterator]) return doubled(input);
      if (input === "http") return new Response((await fetch(origin + "/pieces")).body, { status: 201 });
      if (input === "reset") return get("/reset").catch((error) => error.message);
      if (input === "reject") throw Object.assign(new Error("no " + Math.random()), { expose: true });
      if (input === "linger") return ctx.waitUntil(sleep(2).then(() => get("/later")));
      if (input === "bytes") return crypto.getRandomValues(new Uint8Array(8));
      if (input === "hang") return get("/never");
      if (input === "grow") for (const kept = []; ; ) kept.push(new Array(1e5).fill(0));
      return input.length;
    }`,
    { timeoutMs: 2000, memoryMb: 32 },
  );
  await host.deploy({ "shapes.js": shapes });
  const { client } = host;
  await client.call("shapes", "linger");
  const hanging = failureOf(client.call("shapes", "hang"));
  await client.call("shapes", ReadableStream.from([1, 2, 3]));
  const headers = { "content-type": "application/json" };
  await (await client.fetch("shapes", "/", { method: "POST", headers, body: '"http"' })).text();
  await Promise.all(["reset", "bytes", "x".repeat(1 << 20)].map((input) => client.call("shapes", input)));
  expect(await failureOf(client.call("shapes", "reject"))).toMatchObject({ code: "REJECTED" });
  expect(await hanging).toMatchObject({ code: "TIMEOUT" });
  expect(await failureOf(client.call("shapes", "grow"))).toMatchObject({ code: "MEMORY_LIMIT" });

  const report = await replay(await client.recording("shapes"), { code: await host.build("next.js", `${shapes};;`) });
  expect(report.calls.filter(({ status }) => status !== "same")).toMatchObject([
    { status: "skipped", reason: expect.stringContaining("too much to record") },
  ]);
  expect(report.same).toBe(8);
}, 60_000);

it("replays a long request body under code that reads it in another way", async () => {
  const app = (count: string) => source(`export default { fetch: async (request) => Response.json(${count}) };`);
  await host.deploy({ "upload.js": app("(await request.text()).length") });
  const sent = { method: "POST", body: "x".repeat(400_000), headers: { "content-length": "400000" } };
  const body = ReadableStream.from([sent.body.slice(0, 9), sent.body.slice(9)].map((part) => Buffer.from(part)));
  expect(await (await host.client.fetch("upload", "/", { ...sent, body, duplex: "half" })).json()).toBe(400_000);
  const code = await host.build("next.js", app("(await request.arrayBuffer()).byteLength"));
  expect((await replay(await host.client.recording("upload"), { code })).calls).toMatchObject([{ status: "same" }]);
});

describe("new code", () => {
  const body = `const [score, roll] = await Promise.all([get("/fixed?id=" + input), ctx.call("die", 1)]);`;
  const result = "return { score, roll };";
  const judge = async (next: string) =>
    (await replay(await host.client.recording("score"), { code: await host.build("next.js", handler(next)) })).calls[0];

  beforeAll(async () => {
    await host.deploy({ "score.js": handler(body + result) });
    await host.client.call("score", 7);
  });

  it("may wait, and make the same requests in another order", async () => {
    const next = `await sleep(500); const roll = await ctx.call("die", 1); const score = await get("/fixed?id=" + input);`;
    expect(await judge(`${next} return { roll, score };`)).toMatchObject({ status: "same" });
  });

  it("differs in its output, which is shown beside the old", async () => {
    expect(await judge(`${body} throw new RangeError(score);`)).toMatchObject({
      status: "different",
      recorded: { output: { score: "700", roll: 1 } },
      replayed: { error: { code: "FUNCTION_ERROR", message: "RangeError: 700" } },
    });
  });

  it.each([
    [body.replace("id=", "user=") + result, /cannot answer the fetch GET http:.*\/fixed, .* with another query/],
    [body.replace('"die", 1', '"die", 6') + result, /cannot answer ctx.call\("die"\), .* with another input/],
    [`return { score: await get("/fixed?id=7"), roll: 1 };`, /does not make ctx.call\("die"\)/],
  ])("differs at the first request that is not the recorded one (%#)", async (next, reason) => {
    const seenBefore = { ...server.seen };
    expect(await judge(next)).toMatchObject({ status: "different", reason: expect.stringMatching(reason) });
    expect(server.seen).toEqual(seenBefore);
  });

  it("is tried from the command, on a saved record, and fails if it differs", async () => {
    const { sandbox } = host;
    await host.deploy({ "score.js": handler(`${body} return { score, roll, version: 2 };`) });
    await host.client.call("score", 8);
    expect(await sandbox.json(["replay", "score", "--save", "calls.record"])).toMatchObject({
      status: 0,
      value: { same: 2, different: 0 },
    });
    expect(statSync(join(sandbox.dir, "calls.record")).mode & 0o077).toBe(0);

    const { status, stdout } = await sandbox.tfaas(["replay", "score", "score.js", "--from", "calls.record"]);
    expect(stdout).toContain('  recorded {"score":"700","roll":1}\n  replayed {"score":"700","roll":1,"version":2}\n');
    expect(stdout).toContain("2 calls: 1 same, 1 different, 0 skipped");
    expect(status).toBe(1);
    expect((await sandbox.tfaas(["attest", "score"])).stdout).toMatch(/data leaves by.*a record of each call/s);
  });
});

it("keeps secrets out of the record, and names one that is missing or different", async () => {
  const KEY = "a-value-that-no-record-holds";
  await host.client.secrets.set({ KEY });
  const body = `const score = await get("/fixed", { headers: { authorization: ctx.secrets.KEY } });
    return input ? ctx.secrets.KEY : score;`;
  await host.deploy({ "keyed.js": handler(body, { secrets: ["KEY"] }) });
  await host.client.call("keyed", false);
  await host.client.call("keyed", true);
  const recording = await host.client.recording("keyed");
  expect(Buffer.from(recording.bytes).includes(KEY)).toBe(false);

  const right = await replay(recording, { secrets: { KEY } });
  expect(right).toMatchObject({ same: 2, secrets: { missing: [], different: [] } });
  expect(await replay(recording)).toMatchObject({
    secrets: { missing: ["KEY"] },
    calls: [{ status: "same" }, { status: "different", reason: expect.stringContaining("KEY was not supplied") }],
  });
  // Two of them, as one wrong value in 65,536 has the right mark.
  const others = await Promise.all(["b", "c"].map((KEY) => replay(recording, { secrets: { KEY } })));
  expect(others.flatMap(({ secrets }) => secrets.different)).toContain("KEY");
});
