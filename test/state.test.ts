// ctx.kv and ctx.lease, as a function and its owner use them.
import { replay } from "../testing/index.js";
import { failureOf } from "./support/failure.js";
import { useHost } from "./support/host.js";
import { runnerOf, runnerSource } from "./support/state.js";
import { until } from "./support/until.js";

const APP = `
  export const config = { kv: ["NOTES", "OTHER"] };
  export default { fetch: async (request, env) => Response.json(await (0, eval)(await request.text())(env)) };`;

const host = useHost({ "run.js": runnerSource(), "app.js": APP });
const runner = (name: string) => runnerOf(() => host.client, name);
const run = runner("run");
const times = <T>(count: number, make: (index: number) => Promise<T>) =>
  Promise.all(Array.from({ length: count }, (_, index) => make(index)));

describe("ctx.kv", () => {
  it("holds JSON and bytes under any key, and tells null from absent", async () => {
    const found = await run(`
      const values = { j: { a: [1, "é"] }, "ü \\n\\0😀": null, empty: "", bytes: new Uint8Array([0, 255]), gone: 1 };
      for (const [key, value] of Object.entries(values)) await kv.set(key, value);
      await kv.delete("gone");
      const found = await Promise.all(Object.keys(values).map(kv.get));
      return found.map((each) => (each === undefined ? "absent" : each instanceof Uint8Array ? [...each] : each));`);
    expect(found).toEqual([{ a: [1, "é"] }, null, "", [0, 255], "absent"]);
  });

  it("lists by prefix, in pages, in the order of UTF-8", async () => {
    const pages = await run(`
      for (const key of ["p/😀", "p/b", "p/\\uff21", 'p/"', "p/a", "p0", "p"]) await kv.set(key, 1);
      const pages = [];
      for (let cursor, page; (page = await kv.list({ prefix: "p/", limit: 2, cursor })); cursor = page.cursor) {
        pages.push(page.keys);
        if (page.cursor === undefined) return pages;
      }`);
    expect(pages).toEqual([['p/"', "p/a"], ["p/b", "p/\uff21"], ["p/😀"]]);
  });

  it("expires a key, which an increment does not put off", async () => {
    await run(`
      await kv.set("t/long", 1, { ttlMs: 600_000 });
      await kv.transaction((tx) => Promise.all([tx.set("t/short", 1, { ttlMs: 300 }), tx.increment("t/short")]));
      if ((await kv.increment("t/short")) === 1) await kv.delete("t/short");`);
    await until(() => run(`return (await kv.get("t/short")) === undefined`));
    expect(await run(`return kv.list({ prefix: "t/" })`)).toEqual({ keys: ["t/long"] });
  });

  it("gives each of many increments a sum of its own", async () => {
    const sums = await times(200, () => run(`return kv.increment("count", 2)`));
    expect(new Set(sums)).toEqual(new Set(Array.from({ length: 200 }, (_, index) => 2 * index + 2)));
  });

  it("takes keys and values up to their limits, and refuses bad ones without a change", async () => {
    const codes = await run(`
      const [key, mib] = ["é".repeat(512), 1024 * 1024];
      await kv.set("text", "word");
      return Promise.all([
        kv.set(key, new Uint8Array(4 * mib)), kv.set(key + "x", 1), kv.set("text", new Uint8Array(4 * mib + 1)),
        kv.get(""), kv.get(7), kv.get("\\ud800"), kv.set("text", 1n), kv.set("text", 1, { ttl: 5 }),
        kv.set("text", 1, { ttlMs: 0 }), kv.increment("text"), kv.increment("n", NaN), kv.list({ limit: 0 }),
      ].map(codeOf)).then(async (codes) => [codes.join(" "), (await kv.get(key)).length, await kv.get("text")]);`);
    const expected = `ok TOO_LARGE TOO_LARGE BAD_INPUT ${"TypeError ".repeat(4)}RangeError BAD_INPUT TypeError RangeError`;
    expect(codes).toEqual([expected, 4 * 1024 * 1024, "word"]);
    expect(await failureOf(run(`await kv.get("x".repeat(1025))`))).toMatchObject({
      code: "TOO_LARGE",
      mayHaveRun: true,
    });
  });

  it("is one function's, survives deploys, and goes with its function", async () => {
    const own = runner("own");
    await host.deploy({ "own.js": runnerSource() });
    await run(`await kv.set("whose", "run's")`);
    expect(await own(`const before = await kv.list(); await kv.set("whose", "own"); return before`)).toEqual({
      keys: [],
    });
    const second = await host.build("own.js", runnerSource({ cpuMs: 9_000 }));
    await host.client.deploy([second]);
    expect(await own(`return kv.get("whose")`)).toBe("own");
    await host.client.delete("own");
    await host.client.deploy([second]);
    expect(await (await host.connect()).kv("own").list()).toEqual({ keys: [] });
  });

  it('keeps state with kvScope "hash" from other versions, and from the owner', async () => {
    const sealed = runner("sealed");
    await host.deploy({ "sealed.js": runnerSource({ kvScope: "hash" }) });
    await sealed(`await kv.set("k", "secret")`);
    expect(await failureOf(host.client.kv("sealed").get("k"))).toMatchObject({ code: "UNAUTHORIZED" });
    for (const config of [{ kvScope: "hash", cpuMs: 9_000 }, {}]) {
      await host.deploy({ "sealed.js": runnerSource(config) });
      expect(await sealed(`return kv.list()`)).toEqual({ keys: [] });
    }
    await host.client.rollback("sealed", { to: 1 });
    expect(await sealed(`return kv.get("k")`)).toBe("secret");
  });
});

describe("a transaction", () => {
  it("keeps the total of concurrent transfers, and shows no audit another", async () => {
    await run(`for (const account of [0, 1, 2]) await kv.set("bank/" + account, 100)`);
    const transfer = (index: number) =>
      run(`await kv.transaction(async (tx) => {
        const [from, to] = ["bank/${index % 3}", "bank/${(index + 1) % 3}"];
        await tx.set(from, (await tx.get(from)) - ${index});
        await tx.set(to, (await tx.get(to)) + ${index});
      })`);
    const audit = () =>
      run(`return kv.transaction(async (tx) => {
        let total = 0;
        for (const key of (await tx.list({ prefix: "bank/" })).keys) total += await sleep(1).then(() => tx.get(key));
        if (total !== 300) throw new Error("saw " + total);
        return total;
      })`);
    await Promise.all([times(90, transfer), times(10, audit)]);
    expect(await run(`return Promise.all([0, 1, 2].map((account) => kv.get("bank/" + account)))`)).toEqual([
      160, 70, 70,
    ]);
  });

  it("notices a key that appears in a range that it listed", async () => {
    const book = (index: number) =>
      run(`return kv.transaction(async (tx) => {
        if ((await tx.list({ prefix: "seat/" })).keys.length >= 3) return false;
        await tx.set("seat/${index}", 1);
        return true;
      })`);
    expect((await times(20, book)).filter(Boolean)).toHaveLength(3);
  });

  it("sees its own writes, and has no effect if it throws", async () => {
    const seen = await run(`
      await Promise.all(["own/a", "own/c"].map((key) => kv.set(key, 1)));
      let seen, kept;
      const code = await codeOf(kv.transaction(async (tx) => {
        await Promise.all([tx.delete("own/a"), tx.increment("own/b"), tx.increment("own/b")]);
        [seen, kept] = [[await tx.get("own/b"), await tx.list({ prefix: "own/" })], tx];
        throw new RangeError();
      }));
      return [code, ...seen, await kv.list({ prefix: "own/" }), await codeOf(kept.set("own/late", 1))];`);
    expect(seen).toEqual(["RangeError", 2, { keys: ["own/b", "own/c"] }, { keys: ["own/a", "own/c"] }, "TypeError"]);
  });
});

describe("ctx.lease", () => {
  it("has one holder at a time, each with a higher token", async () => {
    const hold = () =>
      run(`return ctx.lease("turns", 60_000, async ({ token }) => {
        const before = (await kv.get("turn")) ?? 0;
        await sleep(2);
        await kv.set("turn", before + 1);
        return [token, before];
      })`) as Promise<[number, number]>;
    const turns = (await times(12, hold)).sort(([left], [right]) => left - right);
    expect(turns.map(([, before]) => before)).toEqual([...Array(12).keys()]);
  });

  it("fails each kind of write once it is lost, and no write outside it", async () => {
    const codes = await run(`
      const [held, taken] = [Promise.withResolvers(), Promise.withResolvers()];
      const late = ctx.lease("lost", 20, async (lease) => {
        held.resolve(lease);
        await taken.promise;
        const writes = [kv.set("f", 1), kv.delete("f"), kv.increment("f"), kv.transaction((tx) => tx.set("f", 1))];
        return Promise.all(writes.map(codeOf));
      });
      const first = await held.promise;
      return ctx.lease("lost", 60_000, async () => {
        await kv.set("f", 7);
        taken.resolve();
        return [...(await late), await codeOf(first.kv.set("f", 1))];
      }).then(async (codes) => [...codes, await kv.increment("f")]);`);
    expect(codes).toEqual([...Array(5).fill("LEASE_LOST"), 8]);
  });

  it("is released when its function throws", async () => {
    const codes = await run(`return [
      await codeOf(ctx.lease("thrown", 600_000, () => ctx.lease("thrown", 1000, () => 1))),
      await ctx.lease("thrown", 1000, () => "again"),
    ]`);
    expect(codes).toEqual(["TypeError", "again"]);
  });
});

describe("a Workers KV namespace", () => {
  const inApp = async (body: string) => {
    const init = { method: "POST", body: `async ({ NOTES, OTHER }) => { ${body} }` };
    return (await host.client.fetch("app", "/", init)).json();
  };

  it("gives any value as any type, and null for an absent one", async () => {
    const found = await inApp(`
      await NOTES.put("text", '{"é":1}');
      await NOTES.put("stream", new Response("[2]").body);
      await NOTES.put("buffer", new Uint8Array([0, 51, 0]).subarray(1, 2));
      return [
        await NOTES.get("text"), await NOTES.get("text", "json"), await NOTES.get("stream", { type: "json" }),
        [...new Uint8Array(await NOTES.get("buffer", "arrayBuffer"))],
        await new Response(await NOTES.get("buffer", "stream")).text(),
        await OTHER.get("text"), [...(await NOTES.get(["buffer", "none"]))],
      ];`);
    const several = Object.entries({ buffer: "3", none: null });
    expect(found).toEqual(['{"é":1}', { é: 1 }, [2], [51], "3", null, several]);
    expect(await host.client.kv("app").get("NOTES/text")).toBe('{"é":1}');
  });

  it("keeps metadata and expirations, and lists them in pages", async () => {
    const expiration = Math.floor(Date.now() / 1000) + 3600;
    const found = await inApp(`
      await OTHER.put("a", "1", { metadata: { by: "ann" }, expiration: ${expiration} });
      for (const key of ["b", "c"]) await OTHER.put(key, "2", { metadata: 1, expirationTtl: 600 });
      await OTHER.put("b", "2");
      await OTHER.delete("c");
      const first = await OTHER.list({ limit: 1 });
      return [await OTHER.getWithMetadata("a"), await OTHER.getWithMetadata("c"), first, await OTHER.list(first)];`);
    expect(found).toEqual([
      { value: "1", metadata: { by: "ann" }, cacheStatus: null },
      { value: null, metadata: null, cacheStatus: null },
      expect.objectContaining({ keys: [{ name: "a", expiration, metadata: { by: "ann" } }], list_complete: false }),
      { keys: [{ name: "b" }], list_complete: true, cacheStatus: null },
    ]);
  });
});

it("lets the owner get, set, list and delete by the command", async () => {
  const kv = (verb: string, ...args: string[]) => host.sandbox.json(["kv", verb, "run", ...args]);
  await Promise.all([kv("set", "cli/a", '{"n":1}'), kv("set", "cli/b", "words"), kv("set", "cli/c", "hi", "--bytes")]);
  expect(await run(`return [await kv.get("cli/a"), await kv.get("cli/b")]`)).toEqual([{ n: 1 }, "words"]);
  expect((await kv("delete", "cli/a", "--yes")).status).toBe(0);
  const [bytes, absent, listed, broken, inexact, none] = await Promise.all([
    kv("get", "cli/c"),
    kv("get", "cli/a"),
    kv("list", "--prefix", "cli/"),
    kv("set", "cli/d", "{n:1}"),
    kv("set", "cli/e", "12345678901234567890"),
    host.sandbox.tfaas(["kv", "list", "run", "--prefix", "none/"]),
  ]);
  expect([bytes.value, listed.value]).toEqual([{ base64: "aGk=" }, { keys: ["cli/b", "cli/c"] }]);
  expect([absent.status, absent.value.error.code, broken.status, inexact.status]).toEqual([1, "NOT_FOUND", 2, 2]);
  expect(none).toMatchObject({ status: 0, stdout: "" });
});

it("replays recorded calls without touching state, and shows where new code writes otherwise", async () => {
  const source = (amount: number) => `
    export const config = { record: true };
    export default (_, { kv, lease }) => lease("l", 60_000, async () => {
      await kv.transaction(async (tx) => tx.set("last", [await tx.get("n"), ${amount}]));
      return kv.increment("n");
    });`;
  await host.deploy({ "taped.js": source(1) });
  await times(3, () => host.client.call("taped"));
  const recording = await host.client.recording("taped");
  expect((await replay(recording)).calls.map(({ status }) => status)).toEqual(["same", "same", "same"]);
  const { calls } = await replay(recording, { code: await host.build("taped.js", source(2)) });
  expect(calls[0]).toMatchObject({ status: "different", reason: expect.stringContaining("commit of a transaction") });
  expect(await host.client.kv("taped").get("n")).toBe(3);
});
