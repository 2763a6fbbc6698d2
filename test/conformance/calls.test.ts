import { verifyReceipt } from "../../sdk/index.js";
import { shippedMeasurements } from "../../sdk/attestation/shipped.js";
import { failureOf } from "../support/failure.js";
import { ECHO } from "../support/host.js";
import { until } from "../support/until.js";
import { rowTagged, usageOf } from "../support/usage.js";
import { evaluator, onEachEngine } from "./targets.js";

const sources = {
  "echo.ts": ECHO,
  "run.js": evaluator({ calls: ["echo"], vars: { COLOUR: "blå" } }),
  "fresh.js": `export const config = { freshContext: true };
    let calls = 0;
    export default () => [++calls, (globalThis.seen = (globalThis.seen ?? 0) + 1), Math.random()];`,
  "doubler.js": "export default async function* (values) { for await (const value of values) yield 2 * value; }",
  "thrower.ts": `const greeting: string = ["héllo 😀", "wörld ✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓"].join();
    function fail(): never {
      throw new RangeError(greeting.slice(0, 5));
    }
    export default function (logs: boolean) {
      if (logs) return console.warn("saw", { a: [1n] }, new Error("logged"));
      fail();
    }`,
};

onEachEngine(sources, (host, engine) => {
  const run = (body: string) => host.client.call("run", body);
  const logsOf = async (name: string) => {
    const entries = [];
    for await (const entry of host.client.logs(name)) entries.push(entry);
    return entries;
  };

  it("attests to its engine, with a measurement that this release shipped", async () => {
    const { measurement } = host.client.attestation;
    expect((await host.sandbox.json(["attest"])).value).toMatchObject({ engine, measurement });
    expect((await host.sandbox.json(["host", "status"])).value).toMatchObject({ engine, measurement });
    if (host.status.mode === "emulated") expect(shippedMeasurements.emulated).toContain(measurement);
  });

  it("passes JSON, bytes and streams", async () => {
    for (const value of [{ a: [1.5, null, "é😀\0"] }, "x".repeat(1e6), new Uint8Array([0, 255]), new Uint8Array()]) {
      expect(await host.client.call("echo", value)).toEqual(value);
    }
    async function* numbers() {
      yield* [1, 2, 3];
    }
    expect(await host.client.call("doubler", numbers())).toEqual([2, 4, 6]);
    expect(await run(`return ctx.call("echo", "onwards")`)).toBe("onwards");
  });

  it("serves only the pinned code, and a private function only to those with a right to it", async () => {
    const [{ id, hash }] = await host.deploy({ "changing.js": "export default () => 1" });
    await host.deploy({ "changing.js": "export default () => 2" });
    expect(await host.client.call("changing")).toBe(2);
    expect(await failureOf(host.client.call("changing", 0, { hash }))).toMatchObject({ code: "FUNCTION_CHANGED" });
    const stranger = await host.connectAsStranger();
    expect(await failureOf(stranger.call(id, 0, { hash: "any" }))).toMatchObject({ code: "UNAUTHORIZED" });
    const holder = await host.connect({ token: (await host.client.createToken("changing")).token });
    expect(await holder.call(id, 0, { hash: "any" })).toBe(2);
  });

  it("gives the owner stacks that name the source, in errors and in logs", async () => {
    const { code, message } = await failureOf(host.client.call("thrower", false));
    expect([code, message]).toEqual(["FUNCTION_ERROR", expect.stringMatching(/RangeError: héllo\n.*thrower.ts:3:/)]);
    expect(message).toContain("thrower.ts:7:");
    await host.client.call("thrower", true);
    const { level, message: logged } = (await logsOf("thrower")).at(-1);
    expect([level, logged]).toEqual(["warn", expect.stringMatching(/^saw { a: \[ 1n ] } Error: logged\n.*ts:6:/)]);
  });

  it("heads a stack with its error's name and message", async () => {
    const body = `const errors = [new TypeError("made"), new Error(), new DOMException("web", "AbortError")];
      return errors.map(({ stack }) => stack.split("\\n    at ")[0])`;
    expect(await run(body)).toEqual(["TypeError: made", "Error", expect.stringMatching(/^AbortError/)]);
  });

  it("keeps each call's logs and unhandled rejections its own, across awaits and timers", async () => {
    const waiting = run(`await new Promise((resolve) => (globalThis.release = resolve));
      console.log("mine", ctx.requestId);
      await sleep(1);
      await { then: (resolve) => resolve(console.log("mine", ctx.requestId)) };
      return "unharmed"`);
    await until(() => run(`return "release" in globalThis`));
    const failure = await failureOf(run(`release(); Promise.reject(new Error("stray")); await sleep(20_000)`));
    expect([failure.message, await waiting]).toEqual([expect.stringContaining("stray"), "unharmed"]);
    const entries = (await logsOf("run")).filter(({ message }) => message.startsWith("mine"));
    expect(entries.map(({ message, requestId }) => message === `mine ${requestId}`)).toEqual([true, true]);
    expect(await run(`const late = Promise.reject(1); await null; late.catch(() => {}); return sleep(1)`)).toBeNull();
  });

  it("stops the clock while code computes, and keeps it in UTC", async () => {
    const [stood, moved, zone, nowMs] = (await run(`const read = () => [Date.now(), +new Date(), performance.now()];
      const before = read();
      for (let i = 0; i < 3e5; i++) globalThis.sink = [i];
      const stood = read().map((ms, at) => ms - before[at]);
      await sleep(20);
      return [stood, Date.now() - before[0], new Date(0).getHours(), Date.now()]`)) as number[];
    expect([stood, moved >= 20, zone, nowMs >= Date.now() - 60_000]).toEqual([[0, 0, 0], true, 0, true]);
  });

  it("runs microtasks and timers in order", async () => {
    const order = await run(`const order = [];
      clearTimeout(setTimeout(() => order.push("cleared"), 1));
      setTimeout(() => order.push("later"), 2);
      setTimeout(() => order.push("sooner"), 1);
      queueMicrotask(() => order.push("microtask"));
      await sleep(3);
      return order`);
    expect(order).toEqual(["microtask", "sooner", "later"]);
  });

  it("encodes and decodes text as Node does, broken text too", async () => {
    const body = `const samples = [0, 0x41, 0x80, 0x9f, 0xa0, 0xbf, 0xc2, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0x90, 0xff];
      const decoded = [];
      for (const a of samples) for (const b of samples) for (const c of samples)
        decoded.push(new TextDecoder().decode(Uint8Array.of(a, b, c, 0x80, 0xc3, 0xa9)));
      const long = new TextDecoder().decode(Uint8Array.of(0xff, ...new TextEncoder().encode("✓é".repeat(50))));
      return [decoded, long, [...new TextEncoder().encode("a\\ud800é\\udc00😀\\ud7ff")], atob(btoa("ÿ\\0"))]`;
    expect(await run(body)).toEqual(new Function(body)());
  });

  it("starts each call afresh with freshContext, with other random numbers", async () => {
    const [first, second] = [await host.client.call("fresh"), await host.client.call("fresh")] as number[][];
    expect([first.slice(0, 2), second.slice(0, 2), first[2] === second[2]]).toEqual([[1, 1], [1, 1], false]);
  });

  it("gives a function the secrets that it names, and no others", async () => {
    await host.client.secrets.set({ NAMED: "sésame", OTHER: "no" });
    await host.deploy({ "keeper.js": evaluator({ secrets: ["NAMED"] }) });
    const read = "return [{ ...ctx.secrets }, { ...process.env }]";
    expect(await host.client.call("keeper", read)).toEqual([{ NAMED: "sésame" }, { NAMED: "sésame" }]);
    expect(await run(read)).toEqual([{}, { COLOUR: "blå" }]);
  });

  it("keeps state, with transactions and leases", async () => {
    const add = `await ctx.kv.transaction(async (tx) => tx.set("sum", ((await tx.get("sum")) ?? 0) + 1))`;
    await Promise.all(Array.from({ length: 10 }, () => run(add)));
    await run(`await ctx.lease("job", 30_000, () => ctx.kv.set("nøkkel", Uint8Array.of(7)))`);
    const read = `return [await ctx.kv.get("sum"), [...(await ctx.kv.get("nøkkel"))], (await ctx.kv.list()).keys]`;
    expect(await run(read)).toEqual([10, [7], ["nøkkel", "sum"]]);
    expect(await host.client.kv("run").get("sum")).toBe(10);
  });

  it("fences the writes of code that has lost its lease, across awaits, and no others", async () => {
    const body = `const write = () => ctx.kv.set("fenced", 1).then(() => "written", () => "refused");
      const [held, taken] = [Promise.withResolvers(), Promise.withResolvers()];
      const inside = ctx.lease("brief", 20, async () => { held.resolve(); await taken.promise; return write(); });
      await held.promise;
      const outside = taken.promise.then(write);
      return ctx.lease("brief", 60_000, () => (taken.resolve(), Promise.all([inside, outside])))`;
    expect(await run(body)).toEqual(["refused", "written"]);
  });

  it("runs a scheduled handler", async () => {
    await host.deploy({
      "nightly.js": `export const config = { crons: ["0 0 29 2 *"] };
        export default { scheduled: ({ cron }, env, ctx) => ctx.waitUntil(ctx.kv.set("ran", cron)) };`,
    });
    await host.client.scheduled("nightly");
    expect(await host.client.kv("nightly").get("ran")).toBe("0 0 29 2 *");
  });

  it("signs receipts that hold for that input and output alone", async () => {
    const { output, receipt } = await host.client.callWithReceipt("echo", { amount: 1 });
    expect(await verifyReceipt(receipt, { input: { amount: 1 }, output })).toMatchObject({
      engine,
      checked: { input: true, output: true },
    });
    await failureOf(verifyReceipt(receipt, { output: { amount: 2 } }));
  });

  it("meters compute and memory in signed reports", async () => {
    await run(`ctx.tag("heavy"); globalThis.held = new Uint8Array(20 * 2 ** 20).fill(1)`);
    const { calls, computeMs, peakMemoryBytes } = rowTagged(await usageOf(host), "heavy");
    expect([calls, computeMs > 0, Math.floor(peakMemoryBytes / 2 ** 20 / 20)]).toEqual([1, true, 1]);
  });
});
