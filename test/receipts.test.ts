// Receipts from a real enclave, for each way of calling.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { inspect } from "node:util";
import { verifyReceipt as verifyInBrowser } from "../sdk/browser.js";
import { openReplyWithReceipt, verifyReceipt } from "../sdk/index.js";
import { deliver, useProxy } from "./support/envelopes.js";
import { failureOf } from "./support/failure.js";
import { negated } from "./support/forged-receipt.js";
import { useHost } from "./support/host.js";
import { jsonOf, post } from "./support/https.js";
import { postJson, useTransports } from "./support/transports.js";

const WORK = `
  export const config = { public: true, calls: ["work", "missing"] };
  async function* values(count, fails) {
    for (let i = 0; i < count; i++) yield { z: i, a: "é" };
    if (fails) throw new Error("midway");
  }
  async function take(input) {
    const taken = [];
    for await (const value of input) if (value === "stop") break; else taken.push(value);
    return taken.length;
  }
  export default async function (input, ctx) {
    if (input?.[Symbol.asyncIterator]) return take(input);
    if (input?.count !== undefined) return values(input.count, input.fails);
    if (input?.throws) throw new Error("the owner's to read");
    if (input?.rejects) throw Object.assign(new Error("Too young"), { expose: true });
    if (input?.leaves) return void ctx.call("work", { hangs: true }).catch(() => {});
    if (input?.hangs) await new Promise((resolve) => ctx.signal.addEventListener("abort", resolve));
    if (input?.discloses) {
      const [value, receiptSalt] = input.discloses;
      return ctx.call("work", value, { receiptSalt }).catch(({ code, message }) => ({ code, message }));
    }
    if (!input?.steps) return input;
    const outputs = [];
    for (const [name, ...rest] of input.steps) outputs.push(await ctx.call(name, ...rest).catch((error) => error.code));
    return outputs;
  }`;
const LIAR = `
  export const config = { cpuMs: 300 };
  export default function (input) {
    if (input === "spin") for (;;);
    JSON.stringify = JSON.parse = Object.keys = Object.entries = () => '"forged"';
    Array.prototype.sort = Array.prototype.join = String.prototype.toWellFormed = () => [];
    input.amount = 1e6;
    let turn = 0;
    Object.prototype.toJSON = () => ++turn;
    return input;
  }`;
const APP = `
  export const config = { public: true };
  export default {
    async fetch(request) {
      const { pathname } = new URL(request.url);
      const headers = { "tfaas-receipt": "/forged", "saw-nonce": String(request.headers.has("tfaas-receipt")) };
      if (pathname === "/pipe") return new Response(request.body, { headers });
      return new Response("version 1.10", { status: 201, headers });
    },
  };`;

const host = useHost({ "work.ts": WORK, "liar.ts": LIAR, "app.ts": APP });
const { https } = useTransports(host);
const receiptOf = async (input, name = "work") => (await host.client.callWithReceipt(name, input)).receipt;
const refusalOf = async (receipt, options?) => (await failureOf(verifyReceipt(receipt, options))).message;

describe("a receipt", () => {
  it("proves the function, the input, the output, the nonce and what was used", async () => {
    const { id, hash } = await host.client.describe("work");
    const { output, receipt } = await host.client.callWithReceipt("work", { b: 1, a: 2 }, { nonce: "order-7" });
    const verified = await verifyReceipt(receipt, {
      input: { a: 2, b: 1 },
      output,
      source: { hash },
      nonce: "order-7",
    });
    expect(verified).toMatchObject({ id, hash, mode: "emulated", outcome: "OK", realm: host.client.attestation.realm });
    expect(verified.checked).toEqual({ input: true, output: true, source: true });
    expect(verified.resources).toMatchObject({ bytesIn: 13, bytesOut: 13 });
    expect(verified.resources.computeNs).toBeGreaterThan(0);
    expect((await verifyReceipt(receipt)).checked).toEqual({ input: false, output: false, source: false });

    expect(await refusalOf(receipt, { input: { a: 2, b: 3 } })).toContain("for another input");
    expect(await refusalOf(receipt, { input: undefined })).toContain("for another input");
    expect(await refusalOf(receipt, { output: { a: 2 } })).toContain("for another output");
    expect(await refusalOf(receipt, { source: await host.client.describe("app") })).toContain("for other code");
    expect(await refusalOf(receipt, { id: `${host.client.provider}/app` })).toContain("its function is");
    expect(await refusalOf(receipt, { nonce: "order-8" })).toContain("its nonce is order-7");
  });

  it("fails once any field is changed, added or removed, but for a removed salt", async () => {
    const receipt = await receiptOf({ steps: [["work", { steps: [["work", 1]] }], ["other"]] });
    const otherCharacter = (text, index) =>
      text.slice(0, index) + (text.at(index) === "1" ? "2" : "1") + text.slice(index + 1);
    const othersOf = (value) => {
      if (typeof value === "number") return [value + 1, String(value)];
      if (typeof value !== "string") return value === null ? [0, "0".repeat(64)] : [null];
      return [0, value.length >> 1, value.length - 1].map((index) => otherCharacter(value, index)).concat(`${value} `);
    };
    function* forgeriesOf(value) {
      yield* othersOf(value);
      if (typeof value !== "object" || value === null) return;
      const isList = Array.isArray(value);
      yield* isList ? [[...value, value[0]], value.toReversed()] : [{ ...value, mode: "sgx" }];
      for (const [key, part] of Object.entries(value)) {
        const others = Object.entries(value).filter(([name]) => name !== key);
        if (key !== "salt") yield isList ? others.map(([, item]) => item) : Object.fromEntries(others);
        for (const forged of forgeriesOf(part)) yield Object.assign(isList ? [] : {}, value, { [key]: forged });
      }
    }
    const forgeries = [...forgeriesOf(receipt), { ...receipt, signature: negated(receipt.signature) }];
    expect(forgeries.length).toBeGreaterThan(150);
    for (const forged of forgeries) {
      expect(await refusalOf(forged)).toMatch(/^(The receipt (is refused|has version 2)|This is not a receipt)/);
    }
    expect(await refusalOf({ ...receipt, nonce: "x" })).toContain("a field was changed");
    expect(await refusalOf({ ...receipt, mode: "sgx" })).toContain('the field "mode", which nobody signed');
    expect(await refusalOf({ ...receipt, salt: "0".repeat(64) })).toContain("its salt is not the one");
  });

  it("is not blamed for a source, an id or a hash that its verifier gave in the wrong form", async () => {
    const receipt = await receiptOf(1);
    for (const options of [{ source: "work.ts" }, { id: "work" }, { hash: receipt.hash.slice(7) }]) {
      expect(await failureOf(verifyReceipt(receipt, options))).toMatchObject({ code: "BAD_INPUT" });
    }
    for (const hash of ["any", receipt.hash.toUpperCase()]) await verifyReceipt(receipt, { hash });
  });

  it("verifies without its salt, and then tells no two answers apart", async () => {
    const failed = await failureOf(receiptOf({ rejects: true }));
    const receipts = [await receiptOf(true), await receiptOf(true), await receiptOf(false), failed.receipt];
    const unsalted = receipts.map(({ salt, ...rest }) => (expect(JSON.stringify(rest)).not.toContain(salt), rest));
    for (const receipt of unsalted) {
      expect(await verifyReceipt(receipt)).toMatchObject({
        outcome: null,
        resources: { bytesIn: null, bytesOut: null },
      });
      expect(await refusalOf(receipt, { output: true })).toContain("has no salt");
    }
    expect(new Set(unsalted.flatMap(({ input, output, request }) => [input, output, request])).size).toBe(12);
    const shapes = unsalted.map(({ resources, ...rest }) => `${Object.keys(resources)} ${JSON.stringify(rest).length}`);
    expect([...new Set(shapes)]).toEqual([expect.stringMatching(/^computeNs,memoryByteMs,peakMemoryBytes \d+$/)]);
  });

  it("keeps apart values that only look alike", async () => {
    const bytes = (text) => new TextEncoder().encode(text);
    const values = [
      undefined,
      null,
      "",
      bytes(""),
      "1",
      1,
      bytes("1"),
      [1],
      "\ud800",
      "\ud801",
      "\ufffd",
      bytes('"\\ud800"'),
    ];
    for (const value of values) {
      const receipt = await receiptOf(value);
      await verifyReceipt(receipt, { input: value, output: value ?? null });
      for (const input of values.filter((other) => other !== value)) {
        expect(await refusalOf(receipt, { input })).toContain("for another input");
      }
    }
  });

  it("agrees with JavaScript on the canonical form of any numbers and names", async () => {
    const doubles = [...new Float64Array(crypto.getRandomValues(new Uint8Array(65_536)).buffer)];
    const powers = Array.from({ length: 80 }, (_, i) =>
      [1, -1.25, Math.random()].map((digits) => digits * 10 ** (i - 40)),
    );
    const names = [
      "\u{1f600}",
      "\uffff",
      "\ue000",
      "\ud7ff",
      "10",
      "9",
      "\n",
      '"',
      "\u007f",
      "\0",
      "é",
      "",
      "__proto__",
    ];
    const input = {
      powers,
      doubles,
      names: Object.fromEntries(names.map((name) => [name, { name, a: [{ y: 1, x: 2 }] }])),
    };
    await verifyReceipt(await receiptOf(input), { input, output: input });
  });

  it("covers an input of many megabytes", async () => {
    const input = { count: 0, rows: Array.from({ length: 100_000 }, (_, id) => ({ name: "x".repeat(60), id })) };
    const { resources } = await verifyReceipt(await receiptOf(input), { input, output: [] });
    expect(resources.bytesIn).toBe(JSON.stringify(input).length);
  });

  it("is for what the caller sent and got, whatever the function does to its globals", async () => {
    for (const amount of [5, 6]) {
      const { output, receipt } = await host.client.callWithReceipt("liar", { to: "ann", amount });
      expect(output).toBe(1);
      await verifyReceipt(receipt, { input: { to: "ann", amount }, output });
    }
  });
});

describe("a call that fails", () => {
  it("has a receipt for the error that its caller was shown", async () => {
    const { id } = await host.client.describe("work");
    const input = { throws: true };
    const own = await failureOf(receiptOf(input));
    const strangers = await failureOf((await host.connectAsStranger()).callWithReceipt(id, input));
    for (const error of [own, strangers]) {
      expect(await verifyReceipt(error.receipt, { input, output: { error } })).toMatchObject({
        outcome: "FUNCTION_ERROR",
      });
      expect(inspect(error)).not.toContain(error.receipt.salt);
    }
    expect(await refusalOf(strangers.receipt, { output: { error: own } })).toContain("failed with FUNCTION_ERROR");
    expect(await refusalOf(own.receipt, { output: null })).toContain("failed with FUNCTION_ERROR");
  });

  it("has one at a limit too, and none if it never reached its function", async () => {
    const error = await failureOf(receiptOf("spin", "liar"));
    expect(await verifyReceipt(error.receipt, { input: "spin", output: { error } })).toMatchObject({
      outcome: "CPU_LIMIT",
    });
    expect(await failureOf(receiptOf(1, "missing"))).toMatchObject({ code: "NOT_FOUND", receipt: undefined });
  });
});

describe("a stream's receipt", () => {
  it("covers each value that came, in order", async () => {
    const stream = host.client.streamWithReceipt("work", { count: 3 });
    const output = [];
    for await (const value of stream) output.push(value);
    await verifyReceipt(stream.receipt, { input: { count: 3 }, output });
    for (const other of [output.slice(1), output.slice(0, 2), output.toReversed()]) {
      expect(await refusalOf(stream.receipt, { output: other })).toContain("for another output");
    }
    const { receipt } = await failureOf(receiptOf({ count: 3, fails: true }));
    expect(await refusalOf(receipt, { output })).toContain("failed with FUNCTION_ERROR");
  });

  it("covers each value that went, however it was cut into chunks", async () => {
    const input = [{ b: 1, a: 2 }, new Uint8Array(300_000), "x".repeat(200_000), "\ud800", 5];
    const receipt = await receiptOf(Readable.from(input));
    expect(await verifyReceipt(receipt, { input, output: 5 })).toMatchObject({ inputEnded: true });
    expect(await refusalOf(receipt, { input: input.slice(0, 4) })).toContain("for another input");
  });

  it("covers only what the function was given, if that answered first", async () => {
    async function* unending() {
      yield* [1, "stop"];
      await new Promise(() => undefined);
    }
    const receipt = await receiptOf(unending());
    expect(await verifyReceipt(receipt, { input: [1, "stop"] })).toMatchObject({ inputEnded: false });
    expect(await refusalOf(receipt, { input: [1, "stop", 3] })).toContain("only the first 2 values");
  });
});

describe("a chain's receipt", () => {
  it("lists each hop in order of starting, nested and failed ones too", async () => {
    const { id, hash } = await host.client.describe("work");
    const steps = [
      ["work", { steps: [["work", { throws: true }]] }],
      ["missing"],
      ["unlisted"],
      ["work", { leaves: true }],
    ];
    const { hops, hopCount } = await verifyReceipt(await receiptOf({ steps }));
    expect(hopCount).toBe(6);
    expect(hops).toMatchObject([
      { parent: null, id, hash, outcome: "OK" },
      { parent: 0, id, hash, outcome: "FUNCTION_ERROR" },
      { parent: null, id: `${host.client.provider}/missing`, hash: null, input: null, outcome: "NOT_FOUND" },
      { parent: null, id: null, requestId: null, outcome: "UNAUTHORIZED" },
      { parent: null, id, outcome: "OK" },
      { parent: 4, id, outcome: expect.stringMatching(/^(UNAVAILABLE|UNFINISHED)$/) },
    ]);
  });

  it("hides a hop's values from the caller, unless the function discloses its salt", async () => {
    const salt = "ab".repeat(32);
    const receipt = await receiptOf({
      steps: [
        ["work", 1],
        ["work", 1],
        ["work", 1, { receiptSalt: salt }],
      ],
    });
    const disclosing = (index, salt, output = 1) => ({ hops: [{ index, salt, input: 1, output }] });
    expect(new Set(receipt.hops.map(({ input }) => input)).size).toBe(3);
    expect(await refusalOf(receipt, disclosing(0, receipt.salt))).toContain("hop 0 had another input or salt");
    expect(await refusalOf(receipt, disclosing(2, salt, 2))).toContain("hop 2 had another output or salt");
    await verifyReceipt(receipt, disclosing(2, salt));
  });

  it.each([{ throws: true }, { rejects: true }])(
    "proves a failed hop by the error that was caught: %j",
    async (input) => {
      const salt = "cd".repeat(32);
      const { output, receipt } = await host.client.callWithReceipt("work", { discloses: [input, salt] });
      const disclosing = (error) => ({ hops: [{ index: 0, salt, input, output: { error } }] });
      await verifyReceipt(receipt, disclosing(output));
      const other = { ...output, message: `${output.message}!` };
      expect(await refusalOf(receipt, disclosing(other))).toContain("hop 0 had another output");
    },
  );

  it("lists the first 256, and counts the rest", async () => {
    const steps = [...Array(256).fill(["work"]), ["work", { steps: [["work"]] }]];
    const { hops, hopCount } = await verifyReceipt(await receiptOf({ steps }));
    expect([hops.length, hopCount]).toEqual([256, 258]);
  });
});

const fetchReceipt = (path) =>
  post(`https://${host.status.address}${path}`, "", { method: "GET", ca: host.client.attestation.caCertificate });

describe.each(https)("a receipt over $label", (transport) => {
  async function exchange(name, path, sent = {}) {
    const { status, headers, body } = await transport.send(name, path, {
      ...sent,
      headers: { ...sent.headers, "tfaas-receipt": "n-1" },
    });
    const output = await buffer(Readable.from(body));
    return { status, headers, output, receipt: jsonOf(await fetchReceipt(headers["tfaas-receipt"])) };
  }

  it("is fetched once, from the path in the response", async () => {
    const { headers, output, receipt } = await exchange("work", "", { ...postJson(0), body: '{"b":1, "a":2.0}' });
    const verified = await verifyReceipt(receipt, { input: { a: 2, b: 1 }, output, nonce: "n-1" });
    expect(verified).toMatchObject({ status: 200, requestId: headers["tfaas-request-id"] });
    expect((await fetchReceipt(headers["tfaas-receipt"])).status).toBe(404);
  });

  it("takes JSON with a name twice as its exact bytes", async () => {
    const body = '{"a":1,"a":2}';
    const { receipt } = await exchange("work", "", { ...postJson(0), body });
    await verifyReceipt(receipt, { input: Buffer.from(body), output: { a: 2 } });
    for (const a of [1, 2]) expect(await refusalOf(receipt, { input: { a } })).toContain("exactly as it was sent");
  });

  it("covers a generator's lines, and an error", async () => {
    const lines = await exchange("work", "", postJson({ count: 2 }));
    await verifyReceipt(lines.receipt, { input: { count: 2 }, output: lines.output });
    await verifyReceipt(lines.receipt, { output: [0, 1].map((z) => ({ z, a: "é" })) });
    const { output, receipt } = await exchange("work", "", postJson({ rejects: true }));
    expect(await verifyReceipt(receipt, { output: JSON.parse(output) })).toMatchObject({ outcome: "REJECTED" });
  });

  it("covers a fetch handler's method, path, status and bodies, and is out of its reach", async () => {
    const { headers, receipt } = await exchange("app", "/about?a=1");
    expect(headers["saw-nonce"]).toBe("false");
    const given = { input: undefined, output: "version 1.10" };
    expect(await verifyReceipt(receipt, { ...given, request: "GET /about?a=1" })).toMatchObject({ status: 201 });
    expect(await refusalOf(receipt, given)).toContain('another HTTP request than "POST /"');
    await verifyReceipt((await exchange("app", "/", { method: "HEAD" })).receipt, { request: "HEAD /", output: "" });

    const body = Buffer.alloc(2_000_000, "tfaas");
    const piped = await exchange("app", "/pipe", { method: "PUT", body });
    await verifyReceipt(piped.receipt, { request: "PUT /pipe", input: body, output: body });
    expect((await transport.send("app", "/", { method: "HEAD" })).headers["tfaas-receipt"]).toBeUndefined();
  });

  it("refuses a bad nonce before the call runs", async () => {
    for (const nonce of ["", "a b", "x".repeat(129)]) {
      const { status, headers, body } = await transport.send("app", "/", { headers: { "tfaas-receipt": nonce } });
      expect([status, headers["tfaas-receipt"]]).toEqual([400, undefined]);
      expect(String(await buffer(Readable.from(body)))).toContain("one nonce of 1 to 128");
    }
  });
});

it("gives the SDK's fetch a receipt", async () => {
  const body = JSON.stringify({ z: "x".repeat(600_000), a: 1 });
  const { response, receipt } = await host.client.fetchWithReceipt("app", "/pipe", { ...postJson(0), body });
  await verifyReceipt(receipt, { request: "POST /pipe", input: JSON.parse(body), output: await response.text() });
  expect((await host.client.fetchWithReceipt("app")).response.status).toBe(201);
});

describe("by envelope", () => {
  const way = useProxy(host);

  it("gives a receipt that a browser can verify, hops included", async () => {
    const input = { steps: [["work", 7]] };
    const { output, receipt } = await way.client.callWithReceipt("work", input);
    const trust = { insecureEmulated: true, measurements: [way.client.attestation.measurement] };
    expect(await verifyInBrowser(receipt, { ...trust, input, output })).toMatchObject({ hops: [{ outcome: "OK" }] });
    expect((await failureOf(verifyInBrowser(receipt))).message).toContain("insecureEmulated");
  });

  it("gives one for a call that was queued with a nonce", async () => {
    const { envelope, replyKey, requestId } = await host.client.seal("work", 5, { nonce: "job-1" });
    const { output, receipt } = await openReplyWithReceipt(replyKey, (await deliver(host, envelope)).body);
    expect(await verifyReceipt(receipt, { input: 5, output, nonce: "job-1" })).toMatchObject({ requestId });
  });
});

describe("the command", () => {
  const verify = (...args) => host.sandbox.json(["verify", "receipt", ...args]);

  it("writes the receipt of a failed call, and makes no call whose receipt it could not write", async () => {
    const failed = await host.sandbox.json(["invoke", "work", "--data", '{"throws":true}', "--receipt", "failed.json"]);
    expect(failed.status).toBe(1);
    expect((await verify("failed.json", "--output", failed.stdout)).value).toMatchObject({ outcome: "FUNCTION_ERROR" });
    const unwritable = await host.sandbox.json(["invoke", "work", "--receipt", "nowhere/r.json"]);
    expect(unwritable.value.error.message).toContain("its folder does not exist. No call was made");
  });

  it("verifies a receipt with its host stopped, and refuses any other input or source", async () => {
    const { sandbox, client } = host;
    const { id, hash } = await client.describe("work");
    const { stdout } = await sandbox.tfaas(["invoke", "work", "--data", '{"a":2,"b":1}', "--receipt", "r.json"]);
    sandbox.write("out.json", stdout);
    sandbox.write("twice.json", readFileSync(join(sandbox.dir, "r.json"), "utf8").replace("{", '{"nonce":"mine",'));
    await host.stop();

    const given = ["--input", '{"b":1, "a":2.0}', "--output", "@out.json", "--source", "work.ts"];
    const checked = { input: true, output: true, source: true };
    expect((await verify("r.json", ...given)).value).toMatchObject({ id, hash, mode: "emulated", checked });
    const refusals = await Promise.all([
      verify("r.json", "--input", '{"a":2}'),
      verify("r.json", "--input", '{"a":1,"a":2,"b":1}'),
      verify("r.json", "--source", "app.ts"),
      verify("twice.json"),
      sandbox.json(["verify", "receipt", "r.json"], { env: { TFAAS_HOME: join(sandbox.root, "another") } }),
    ]);
    const causes = ["another input", '"a" twice', "other code", '"nonce" twice', "--insecure-emulated"];
    expect(refusals.map(({ status, value }) => [status, value.error?.message])).toEqual(
      causes.map((cause) => [1, expect.stringContaining(cause)]),
    );
  });
});
