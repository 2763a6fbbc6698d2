// ctx.call: who may call whom, what the callee learns, and how a chain ends.
import { generateKeyLine } from "../sdk/protocol/provider-key.js";
import { useProxy } from "./support/envelopes.js";
import { failureOf } from "./support/failure.js";
import { useHost } from "./support/host.js";
import { until } from "./support/until.js";

// Does each step of its input: calls the next function with the rest, or ends the chain with an action.
const link = (config: object) => `
  export const config = ${JSON.stringify(config)};
  const notes = {};
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  async function* values() { yield { a: 1 }; yield new Uint8Array([1, 2]); yield "é"; }
  export default async function (input, ctx) {
    if (input === undefined || input instanceof Uint8Array) return input ?? "nothing";
    const { path: [next, ...path] = [], action, id } = input;
    const { call } = ctx;
    if (next && action === "leave") return void call(next, { path, action: "hang", id }), sleep(input.ms);
    if (next && action === "forward") return call(next, input.bytes && new Uint8Array(input.bytes));
    if (next && input.catches) return call(next, { ...input, path, catches: false }).catch((e) => ({ ...e, message: e.message }));
    if (next) return call(next, { ...input, path });
    if (action === "notes") return notes[id] ?? null;
    if (action === "values") return values();
    if (action === "throw") throw new Error("the callee's own words");
    if (action === "reject") throw Object.assign(new Error("Too young"), { expose: true });
    if (action === "spin") for (;;);
    if (action === "wait") return sleep(input.ms).then(() => id);
    if (action === "hang") {
      const note = (notes[id] = { ticks: 0 });
      ctx.signal.addEventListener("abort", () => (note.aborted = true));
      for (;; note.ticks++) await sleep(10);
    }
    return { caller: ctx.caller };
  }`;

const host = useHost({
  "a.ts": link({ public: true, calls: ["a", "b", "app", "brief", "missing"] }),
  "b.ts": link({ calls: ["a", "b"] }),
  "brief.ts": link({ cpuMs: 200, calls: ["brief"] }),
  "hasty.ts": link({ timeoutMs: 1500, calls: ["a"] }),
  "app.ts": "export default { fetch: async (request) => Response.json({ got: await request.json() }) };",
});
const proxied = useProxy(host);
const call = (name: string, input: object) => host.client.call(name, input);
const notesOf = (id: string) => call("b", { action: "notes", id }) as Promise<{ ticks: number; aborted?: true } | null>;

describe("a call from one function to another", () => {
  it("shows the callee its caller's id and hash, and not who called that", async () => {
    const { id, hash } = await host.client.describe("a");
    const stranger = await host.connectAsStranger();
    expect(await stranger.call(id, { path: ["b"] })).toEqual({ caller: { kind: "function", id, hash } });
  });

  it("carries bytes, no input, and a generator's values", async () => {
    expect(await call("a", { path: ["b"], action: "forward", bytes: [0, 255] })).toEqual(new Uint8Array([0, 255]));
    expect(await call("a", { path: ["b"], action: "forward" })).toBe("nothing");
    expect(await call("a", { path: ["b"], action: "values" })).toEqual([{ a: 1 }, { 0: 1, 1: 2 }, "é"]);
  });

  it("reaches a fetch handler as a client's call does", async () => {
    expect(await call("a", { path: ["app"] })).toEqual(await call("app", { path: [] }));
  });

  it("works for a call that came in an envelope", async () => {
    expect(await proxied.client.call("a", { path: ["b"] })).toHaveProperty("caller.kind", "function");
  });

  it("takes an id as well as a name", async () => {
    expect(await call("a", { path: [`${host.client.provider}/b`] })).toHaveProperty("caller.kind", "function");
  });

  it.each([
    ["a function that `calls` does not list", { path: ["hasty"] }, "UNAUTHORIZED", false, /Add it to its config/],
    ["a listed one that is not deployed", { path: ["missing"] }, "NOT_FOUND", false, /no function named "missing"/],
    ["a callee that throws", { path: ["b"], action: "throw" }, "FUNCTION_ERROR", true, /the callee's own words/],
    ["a callee that spins", { path: ["brief"], action: "spin" }, "CPU_LIMIT", true, /200 ms of CPU/],
  ])("fails, with a code, for %s", async (_, input, code, mayHaveRun, message) => {
    const caught = await call("a", { ...input, catches: true });
    expect(caught).toMatchObject({ code, mayHaveRun, message: expect.stringMatching(message) });
  });

  it("passes a rejection up the chain to any caller, and no other error", async () => {
    const stranger = await host.connectAsStranger();
    const failureFor = (action: string) =>
      failureOf(stranger.call(`${host.client.provider}/a`, { path: ["b", "b"], action }));
    expect(await failureFor("reject")).toMatchObject({ code: "REJECTED", message: "Too young" });
    const thrown = await failureFor("throw");
    expect(thrown.code).toBe("FUNCTION_ERROR");
    expect(thrown.message).not.toContain("own words");
  });
});

describe("another provider's function", () => {
  it("reaches only public ones, and learns nothing of the rest or of what they throw", async () => {
    const ids = ["a", "b", "absent"].map((name) => `${host.client.provider}/${name}`);
    const other = await host.connectAsStranger();
    await other.deploy([await host.build("prying.ts", link({ calls: ids }))]);
    const attempt = (id: string | undefined, action?: string) =>
      other.call("prying", { path: [id], action, catches: true }) as Promise<{ code: string; message: string }>;

    expect(await attempt(ids[0])).toHaveProperty("caller.id", `${other.provider}/prying`);
    expect(await attempt(ids[0], "throw")).toMatchObject({ message: expect.not.stringContaining("own words") });
    const [hidden, absent] = [await attempt(ids[1]), await attempt(ids[2])];
    expect(hidden.code).toBe("UNAUTHORIZED");
    expect(hidden.message.replace("/b", "/absent")).toBe(absent.message);
  });
});

describe("a pin", () => {
  it("lets only that code have the input, and attest shows which callees have none", async () => {
    const [first] = await host.deploy({ "scorer.ts": "export default () => 1;" });
    const pinned = `scorer@${first?.hash}`;
    await host.deploy({ "front.ts": link({ calls: [pinned, `${host.client.provider}/scorer`, "b"] }) });
    expect([await call("front", { path: ["scorer"] }), await call("front", { path: [pinned] })]).toEqual([1, 1]);

    await host.deploy({ "scorer.ts": "let calls = 0; export default () => ++calls;" });
    for (const target of ["scorer", `${host.client.provider}/scorer`]) {
      expect(await call("front", { path: [target], catches: true })).toMatchObject({ code: "FUNCTION_CHANGED" });
    }
    expect(await host.client.call("scorer")).toBe(1);
    const otherPin = `scorer@sha256:${"0".repeat(64)}`;
    expect(await call("front", { path: [otherPin], catches: true })).toMatchObject({ code: "UNAUTHORIZED" });

    const { stdout } = await host.sandbox.tfaas(["attest", "front"]);
    expect(stdout).toContain(`ctx.call, to ${host.client.provider}/b, whose code is not pinned`);
    expect(stdout).toContain(`ctx.call, to ${host.client.provider}/${pinned}`);
  });

  it("is followed by attest, to the unpinned code and the record behind it, or to where it cannot see", async () => {
    const [middle] = await host.deploy({ "middle.ts": link({ record: true, calls: ["b"] }) });
    const [top] = await host.deploy({ "top.ts": link({ public: true, calls: [`middle@${middle?.hash}`] }) });
    const { stdout } = await host.sandbox.tfaas(["attest", "top"]);
    expect(stdout).toContain(`Which code runs as ${host.client.provider}/b. ${middle?.id} calls that with no pin`);
    expect(stdout).toContain(`in ${middle?.id}: a record of each call's input`);

    const env = { TFAAS_KEY: await generateKeyLine() };
    const asStranger = await host.sandbox.tfaas(["attest", `${top?.id}`], { env });
    expect(asStranger.stdout).toContain(`What ${middle?.id} does, or calls in turn`);
  });

  it.each([
    ["Scorer", /not a function's name or id/],
    ["scorer@1.0", /no valid hash/],
    [`scorer", "scorer@sha256:${"0".repeat(64)}`, /twice, with different pins/],
  ])("is refused at build time as %s", async (entry, message) => {
    const source = `export const config = { calls: ["${entry}"] }; export default () => 1;`;
    expect((await failureOf(host.build("bad.ts", source))).message).toMatch(message);
  });
});

describe("the end of a call", () => {
  it("aborts its callees' signals when the caller gives up", async () => {
    const controller = new AbortController();
    const failure = failureOf(host.client.call("a", { path: ["a", "b"], action: "hang", id: "left" }, controller));
    expect(await until(() => notesOf("left"))).not.toHaveProperty("aborted");
    controller.abort();
    await failure;
    await until(async () => (await notesOf("left"))?.aborted);
  });

  it("cancels a callee that it did not wait for, and fails no later call for that", async () => {
    await call("a", { path: ["b"], action: "leave", id: "forgotten", ms: 300 });
    await until(async () => (await notesOf("forgotten"))?.aborted);
    expect(await call("a", { action: "wait", ms: 20, id: 7 })).toBe(7);
  });

  it("at its deadline ends its callees too, however much time their own configs give them", async () => {
    const failure = await failureOf(call("hasty", { path: ["a", "b"], action: "hang", id: "late" }));
    expect(failure.code).toBe("TIMEOUT");
    await until(async () => (await notesOf("late"))?.aborted);
    await call("b", { action: "wait", ms: 50 });
    const { ticks } = (await notesOf("late")) ?? {};
    await call("b", { action: "wait", ms: 100 });
    expect(await notesOf("late")).toMatchObject({ ticks });
  });

  it("at its deadline rejects the ctx.call that it was waiting for, with TIMEOUT", async () => {
    const source = `
      export const config = { timeoutMs: 300, calls: ["b"] };
      let caught;
      export default async function (hangs, ctx) {
        if (hangs) await ctx.call("b", { action: "hang", id: "overdue" }).catch((error) => (caught = { ...error }));
        return caught;
      }`;
    await host.deploy({ "overdue.ts": source });
    // Once it is warm, the hop's own deadline comes within a moment of the call's.
    await host.client.call("overdue", false);
    await failureOf(host.client.call("overdue", true));
    await call("b", { action: "wait", ms: 50 });
    expect(await until(() => host.client.call("overdue", false))).toMatchObject({ code: "TIMEOUT", mayHaveRun: true });
  });

  it("by a limit that ends the instance of both caller and callee leaves the enclave well", async () => {
    const failure = await failureOf(call("brief", { path: ["brief", "brief"], action: "spin" }));
    expect(["UNAVAILABLE", "FUNCTION_ERROR"]).toContain(failure.code);
    expect(await call("brief", { path: ["brief"] })).toHaveProperty("caller.kind", "function");
  });
});

describe("a cycle", () => {
  it("may be 16 calls deep, and no more", async () => {
    const cycle = (length: number) => ({ path: Array.from({ length }, (_, step) => (step % 2 ? "a" : "b")) });
    expect(await call("a", cycle(16))).toHaveProperty("caller.kind", "function");
    expect((await failureOf(call("a", cycle(17)))).message).toMatch(/TOO_LARGE: A chain of calls is at most 16 deep/);
  });

  it("goes on when its outer calls fill every instance that the function may have", async () => {
    const ids = Array.from({ length: 90 }, (_, id) => id);
    // The wait lets the outer calls take all 64 before the first inner one comes.
    const source = `
      export const config = { freshContext: true, calls: ["nested"] };
      export default async function ({ depth, id }, ctx) {
        if (depth === 2) await new Promise((resolve) => setTimeout(resolve, 400));
        return depth === 0 ? id : ctx.call("nested", { depth: depth - 1, id });
      }`;
    await host.deploy({ "nested.ts": source });
    expect(await Promise.all(ids.map((id) => call("nested", { depth: 2, id })))).toEqual(ids);
  });
});
