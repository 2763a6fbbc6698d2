// What functions log, and what their owners read.
import { format } from "node:util";
import { formatLogEntry } from "../cli/log-lines.js";
import type { LogEntry, LogOptions } from "../sdk/index.js";
import { failureOf } from "./support/failure.js";
import { ANY_PORT, renamed, useHost } from "./support/host.js";
import { COMMAND, outcomeOf } from "./support/sandbox.js";
import { until } from "./support/until.js";

const RUN = `export const config = { public: true };
function fail(): never {
  throw new Error("private detail");
}
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
export default (code: string, ctx: any) =>
  new Function("fail", "sleep", "ctx", "return (async () => {" + code + "})()")(fail, sleep, ctx);`;
const limited = (config: string) => RUN.replace("public: true", config);

const host = useHost({ "run.ts": RUN }, { metrics: ANY_PORT });
let built: Awaited<ReturnType<typeof host.build>>;
let count = 0;
beforeAll(async () => void (built = await host.build("run.ts", RUN)));

/** A function with an empty log, which runs its input. */
async function fresh(bundle = built) {
  const name = `run-${++count}`;
  const [{ id, hash }] = await host.client.deploy([renamed(bundle, name)]);
  return { name, id, hash, run: (code: string) => host.client.call(name, code), logs: () => read(name) };
}

async function read(name: string, options?: LogOptions, client = host.client) {
  const entries: LogEntry[] = [];
  for await (const entry of client.logs(name, options)) entries.push(entry);
  return entries;
}

const messages = (entries: LogEntry[]) => entries.map(({ message }) => message);

function follow(name: string) {
  const leaving = new AbortController();
  const seen: string[] = [];
  const ended = (async () => {
    for await (const { message } of host.client.logs(name, { follow: true, signal: leaving.signal }))
      seen.push(message);
  })();
  return { seen, ended, stop: () => (leaving.abort(), ended) };
}

describe("console", () => {
  it("logs each level with its call and version, visibly as soon as the call is answered", async () => {
    const { run, logs, hash } = await fresh();
    const levels = ["debug", "log", "info", "warn", "error"];
    expect(await logs()).toEqual([]);
    const requestId = await run(
      `${levels.map((level) => `console.${level}("é😀", 1);`).join("")} return ctx.requestId`,
    );
    const [time, cursor] = [expect.stringMatching(/^20.*Z$/), expect.any(String)];
    expect(await logs()).toEqual(levels.map((level) => ({ time, level, requestId, message: "é😀 1", hash, cursor })));
  });

  it("formats as Node does", async () => {
    const { run, logs } = await fresh();
    const cases = [
      '"%s=%d%%", "a", 2, 3',
      '"100%"',
      "-0, 1n, null, undefined",
      "{ a: [1, { b: new Map([[1, 2]]) }] }",
      "",
    ];
    await run(cases.map((args) => `console.log(${args});`).join(""));
    expect(messages(await logs())).toEqual(cases.map((args) => format(...new Function(`return [${args}]`)())));
  });

  it("has the rest of the API, and the standard streams", async () => {
    const { run, logs } = await fresh();
    await run(`console.group("g"); console.count(); console.count(); console.groupEnd();
      console.assert(true, "no"); console.assert(false, "n=%d", 1); console.time("t"); console.timeEnd("t");
      console.dir({ a: { b: 1 } }, { depth: 0 }); console.table([{ a: 1 }, { b: "x" }]);
      process.stdout.write("out\\n"); process.stderr.write(Buffer.from("err"));`);
    expect(messages(await logs())).toEqual([
      ...["g", "  default: 1", "  default: 2", "Assertion failed: n=1", "t: 0ms", "{ a: [Object] }"],
      "┌─────────┬───┬─────┐\n│ (index) │ a │ b   │\n├─────────┼───┼─────┤\n" +
        "│ 0       │ 1 │     │\n│ 1       │   │ 'x' │\n└─────────┴───┴─────┘",
      ...["out", "err"],
    ]);
  });

  it("gives each entry its own call's id, among concurrent calls", async () => {
    const { run, logs } = await fresh();
    const code = `const say = () => console.log(ctx.requestId); say(); await sleep(Math.random() * 20);
      setTimeout(say); process.stdout.write(ctx.requestId); await sleep(5); say();`;
    await Promise.all(Array.from({ length: 50 }, () => run(code)));
    const entries = await logs();
    expect(entries).toHaveLength(200);
    expect(entries.map(({ requestId }) => requestId)).toEqual(messages(entries));
  });

  it("logs a module's start, and its stray rejections, under no call", async () => {
    await host.deploy({ "top.ts": 'console.log("up");\nPromise.reject(new Error("stray"));\nexport default () => 1;' });
    await host.client.call("top");
    const entries = await read("top");
    expect(messages(entries)).toEqual(["up", expect.stringMatching(/^Uncaught Error: stray\n +at .*top\.ts:2:/)]);
    expect(entries.map(({ requestId }) => requestId)).toEqual([undefined, undefined]);
  });
});

describe("failures", () => {
  it("lets the owner find a stranger's failure by its request id", async () => {
    const { id, logs } = await fresh();
    const { requestId, message } = await failureOf((await host.connectAsStranger()).call(id, "fail()"));
    expect(message).not.toContain("private detail");
    const stack = expect.stringMatching(/^ +at .*run\.ts:3:9/);
    expect(await logs()).toMatchObject([
      { requestId, code: "FUNCTION_ERROR", message: "Error: private detail", stack },
    ]);
  });

  it("maps an earlier version's stack with that version's map", async () => {
    const { name, run, hash } = await fresh();
    await failureOf(run("fail()"));
    await host.client.deploy([renamed(await host.build("run.ts", `\n\n${RUN}`), name)]);
    await failureOf(run("fail()"));
    // A new client has no map in its cache.
    expect(await read(name, {}, await host.connect())).toMatchObject([
      { hash, stack: expect.stringContaining("run.ts:3:9") },
      { stack: expect.stringContaining("run.ts:5:9") },
    ]);
  });

  it("maps the stacks of logged errors, traces and failed background work", async () => {
    const { run, logs } = await fresh();
    await run(`try { fail() } catch (error) {
        console.error({ nested: Object.assign(error, { status: 7 }) }); console.log(JSON.stringify(error.stack)); }
      console.trace("here"); ctx.waitUntil(Promise.resolve().then(fail)); await sleep(1);`);
    const [nested, json, trace, background] = messages(await logs());
    expect(nested).toMatch(/private detail\n +at .*run\.ts:3:9[^]* \{\n +status: 7/);
    expect(json).toContain("run.ts:3:9");
    expect(trace).toMatch(/^Trace: here\n[^]*run\.ts:7:/);
    expect(background).toMatch(/^Uncaught Error: private detail\n +at .*run\.ts:3:9/);
    expect(nested + trace + background).not.toMatch(/tfaas:(runtime|bundle:\d+:\d+\)?$)/m);
  });

  it.each([
    ["CPU_LIMIT", "cpuMs: 300", "for (;;);"],
    ["MEMORY_LIMIT", "memoryMb: 32", "const kept = []; for (;;) kept.push(new Array(1e5).fill(1));"],
    ["MEMORY_LIMIT", "memoryMb: 33", "new Array(2e8).fill(1);"],
    ["TIMEOUT", "timeoutMs: 1000", "await new Promise(() => {});"],
    ["FUNCTION_ERROR", "", "Promise.reject(new Error()); await sleep(5000);"],
  ])("logs %s (%s) after what the call logged before it", async (code, config, ending) => {
    const { run, logs } = await fresh(await host.build("run.ts", limited(config)));
    const { requestId } = await failureOf(run(`console.log("before"); ${ending}`));
    expect(await logs()).toMatchObject([
      { requestId, message: "before" },
      { requestId, code, level: "error" },
    ]);
  });
});

describe("bounds", () => {
  it("cuts a long entry and a talkative call, and says so", async () => {
    const { run, logs } = await fresh();
    await failureOf(run(`console.log("€".repeat(1e6)); for (let i = 0; i < 1e6; i++) console.log(""); fail();`));
    const entries = await logs();
    expect(entries[0].message).toBe(`${"€".repeat(16_000)}... [truncated: 984000 more characters]`);
    expect(entries.length).toBeLessThan(5_000);
    expect(entries.slice(-2)).toMatchObject([
      { message: expect.stringMatching(/^\[dropped/) },
      { code: "FUNCTION_ERROR" },
    ]);
  });

  it("counts what a flood loses, and keeps a neighbour's entries", async () => {
    const [flood, quiet] = [await fresh(), await fresh()];
    // All in one event, so that no write to the store can be relied on to make room.
    const code = `(globalThis.gates ??= []).length === 11 && setTimeout(() => gates.forEach((open) => open()));
      setTimeout(() => gates.forEach((open) => open()), 500); await new Promise((open) => gates.push(open));
      for (let i = 0; i < 16; i++) console.log("€".repeat(15000));`;
    await Promise.all([...Array.from({ length: 12 }, () => flood.run(code)), quiet.run('console.log("kept")')]);
    const entries = await flood.logs();
    const gaps = entries.filter(({ code }) => code === "DROPPED").map(({ message }) => Number(/\d+/.exec(message)));
    expect(gaps).not.toEqual([]);
    expect(gaps.reduce((sum, gap) => sum + gap, entries.length - gaps.length)).toBe(12 * 16);
    expect(messages(await quiet.logs())).toEqual(["kept"]);
  });

  it("keeps a function's newest 4 MiB, and says how many older entries went", async () => {
    const { name, run, logs } = await fresh();
    for (let round = 0, after; round < 7; round++) {
      await run(`for (let i = 0; i < 16; i++) console.log(${round}, "€".repeat(15000));`);
      after = (await read(name, { after })).at(-1);
    }
    const [notice, ...kept] = await logs();
    expect(notice).toMatchObject({ code: "DROPPED", message: expect.stringMatching(`^${112 - kept.length} older`) });
    expect(kept.length * 45_000).toBeLessThan(4 * 2 ** 20);
    expect(kept.at(-1)?.message).toMatch(/^6 /);
  });

  it("stores many calls' entries in a few commits", async () => {
    const { run, logs } = await fresh();
    const [before, startedMs] = [(await host.metrics())["tfaas_host_store_commits_total"], Date.now()];
    for (let call = 0; call < 200; call++) await run("console.log(1)");
    expect(await logs()).toHaveLength(200);
    const commits = (await host.metrics())["tfaas_host_store_commits_total"] - before;
    expect(commits).toBeLessThanOrEqual(3 + (Date.now() - startedMs) / 1000);
  });
});

describe("reading", () => {
  it("gives another provider nothing, and names what is wrong with a request", async () => {
    const { name, id, run } = await fresh();
    await run('console.log("mine")');
    const stranger = await host.connectAsStranger();
    expect((await failureOf(read(id, {}, stranger))).code).toBe("UNAUTHORIZED");
    expect((await failureOf(read(name, {}, stranger))).code).toBe("NOT_FOUND");
    expect((await failureOf(read(name, { after: "yesterday" }))).code).toBe("BAD_INPUT");
  });

  it("leaves nothing to a later function of the same name, not even from a call in flight", async () => {
    const { name, run, logs } = await fresh();
    const follower = follow(name);
    const late = run('console.log("stored"); await sleep(600); console.log("late");');
    await until(() => follower.seen.length > 0);
    const ending = failureOf(follower.ended);
    await host.client.delete(name);
    expect((await ending).code).toBe("NOT_FOUND");
    await host.client.deploy([renamed(built, name)]);
    await Promise.all([late, run('console.log("new")')]);
    expect(messages(await logs())).toEqual(["new"]);
  });

  it("follows through a redeploy, a new enclave and a crash, with no loss or repeat", async () => {
    const { name, run } = await fresh();
    const follower = follow(name);
    await run('console.log("a")');
    await host.client.deploy([renamed(await host.build("run.ts", limited("cpuMs: 900")), name)]);
    await run('console.log("b")');
    const inFlight = run('console.log("c"); await sleep(200); console.log("d");');
    await until(() => follower.seen.includes("c"));
    await Promise.all([host.replaceEnclave(), inFlight]);
    await run('console.log("e")');
    await until(() => follower.seen.includes("e"));
    const { enclave } = host.status.pids;
    process.kill(enclave, "SIGKILL");
    await until(() => host.status.pids.enclave !== enclave);
    await until(() => run("return true").catch(() => false));
    await run('console.log("f")');
    await until(() => follower.seen.includes("f"));
    await follower.stop();
    expect(follower.seen).toEqual([..."abcdef"]);
  });

  it("stores what nobody has read when the host stops", async () => {
    const { run, logs } = await fresh();
    await run('console.log("last words")');
    await host.stop();
    await host.start();
    expect(messages(await logs())).toEqual(["last words"]);
  });
});

describe("the command", () => {
  it("lets no message drive the terminal or forge a line", async () => {
    const { name, run, logs } = await fresh();
    const hostile = "a\x1b[2J\x9b\r\u202e\x07\n2026-12-01T00:00:00.000Z error - | forged\u2028b";
    await run(`console.log(${JSON.stringify(hostile)})`);
    const [entry] = await logs();
    expect(entry.message).toBe(hostile);
    expect((await host.sandbox.tfaas(["logs", name])).stdout).toBe(`${formatLogEntry(entry)}\n`);
    expect(formatLogEntry(entry).split("\n")).toEqual([
      `${entry.time} log   ${entry.requestId} | a\\u001b[2J\\u009b\\u000d\\u202e\\u0007`,
      "  | 2026-12-01T00:00:00.000Z error - | forged",
      "  | b",
    ]);
  });

  it("filters by request id, into one JSON value", async () => {
    const { name, run } = await fresh();
    await run('console.log("other")');
    const requestId = String(await run('console.log("wanted"); return ctx.requestId'));
    const { value } = await host.sandbox.json(["logs", name, "--request", requestId.slice(0, 12)]);
    expect(value).toMatchObject({ entries: [{ requestId, message: "wanted" }] });
  });

  it.each(["Ctrl-C", "a closed pipe"])("follows with a line of JSON each, and ends cleanly on %s", async (ending) => {
    const { name, run } = await fresh();
    await run('console.log("first")');
    const child = host.sandbox.spawn(process.execPath, [COMMAND, "logs", name, "--follow", "--json"]);
    const outcome = outcomeOf(child);
    await new Promise((resolve) => child.stdout.once("data", resolve));
    if (ending === "Ctrl-C") child.kill("SIGINT");
    else child.stdout.destroy();
    await until(async () => (await run("console.log(2)"), child.exitCode !== null));
    const { status, stdout, stderr } = await outcome;
    expect([status, JSON.parse(stdout.split("\n")[0]).message]).toEqual([0, "first"]);
    expect(stderr).not.toMatch(/error/i);
  });
});
