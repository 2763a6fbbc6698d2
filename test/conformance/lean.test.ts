// Where the lean engine differs from V8: in what it lacks, and in how it stops a function.
import { setTimeout as sleep } from "node:timers/promises";
import { liveThreadsCpuNs } from "../../bench/measure/usage.js";
import { failureOf } from "../support/failure.js";
import { COUNTER, useHost } from "../support/host.js";
import { until } from "../support/until.js";
import { evaluator, LEAN } from "./targets.js";

const host = useHost({ "run.js": evaluator(), "neighbour.js": COUNTER }, LEAN);
const run = (body: string) => host.client.call("run", body);
const naming = (what: string) => expect.stringMatching(new RegExp(`${what}.* lean engine`));

describe("what it lacks", () => {
  const configured = (config: object) => `export const config = ${JSON.stringify(config)}; export default () => 1;`;

  it.each([
    ["egress", configured({ egress: ["api.example"] })],
    ["record", configured({ record: true })],
    ["jwt", configured({ jwt: { issuer: "https://a.example", audience: "a", jwks: "https://a.example/keys" } })],
    ["fetch handler", "export default { fetch: () => new Response() };"],
    ["node:zlib", `import { gzipSync } from "zlib"; export default (input) => gzipSync(input);`],
  ])("is refused at deploy: %s", async (what, source) => {
    const failure = await failureOf(host.deploy({ "needy.js": source }));
    expect(failure).toMatchObject({ code: "BAD_INPUT", message: naming(`needy .*${what}`) });
    expect((await host.client.list()).map(({ name }) => name)).not.toContain("needy");
  });

  it.each([
    ["fetch", `fetch("https://api.example")`],
    ["Buffer", `Buffer.from("a")`],
    ["WebAssembly", "WebAssembly.validate"],
    ["SHA-512", `crypto.subtle.digest("SHA-512", new Uint8Array())`],
    ["Ed25519", `crypto.subtle.generateKey("Ed25519", true, ["sign"])`],
    ["P-384", `crypto.subtle.generateKey({ name: "ECDSA", namedCurve: "P-384" }, true, ["sign"])`],
    ["latin1", `new TextDecoder("latin1")`],
  ])("is named when it is used: %s", async (what, use) => {
    expect(await failureOf(run(`await ${use}`))).toMatchObject({ code: "FUNCTION_ERROR", message: naming(what) });
  });

  it("is named when a handler or a module shows only at run time", async () => {
    await host.deploy({
      "app.js": "const make = () => ({ fetch() {} }); export default make();",
      "optional.cjs": `module.exports = (isNeeded) => (isNeeded ? require("node:zlib") : "fine");`,
    });
    expect(await failureOf(host.client.call("app"))).toMatchObject({ message: naming("fetch handler") });
    expect(await host.client.call("optional", false)).toBe("fine");
    expect(await failureOf(host.client.call("optional", true))).toMatchObject({ message: naming("node:zlib") });
  });

  it("can be tested for, and is logged once if the error is swallowed", async () => {
    const body = `for (const _ of [1, 2]) try { new URL("https://a.example"); } catch {} return [typeof URL, typeof process.stdout]`;
    expect(await run(body)).toEqual(["undefined", "undefined"]);
    const messages = [];
    for await (const { message } of host.client.logs("run")) if (/^(URL|process)/.test(message)) messages.push(message);
    expect(messages).toEqual([naming("URL"), naming("process.stdout")]);
  });
});

describe("a hostile function", () => {
  let neighbourCalls = 0;
  afterEach(async () => expect(await host.client.call("neighbour")).toBe(++neighbourCalls));
  beforeAll(() => host.deploy({ "brief.js": evaluator({ cpuMs: 150 }), "small.js": evaluator({ memoryMb: 16 }) }));

  async function isIdle(pid: number): Promise<boolean> {
    const beforeNs = liveThreadsCpuNs([pid]);
    await sleep(30);
    return liveThreadsCpuNs([pid]) - beforeNs < 1e5;
  }

  // The caller gets its answer whether or not the run stops. One that did not would spin until the enclave was replaced.
  it.each([
    "Array.prototype.reverse.call({ length: 2 ** 53 - 1 })",
    "Array.prototype.copyWithin.call({ length: 2 ** 53 - 1 }, 0, 1)",
    `"a".repeat(4e6).indexOf("a".repeat(2e6) + "b")`,
    `("a" + "\\u0301".repeat(1e6) + "\\u0323".repeat(1e6)).normalize()`,
    `const text = "a".repeat(2e7); new Array(1e6).fill(text + "b").includes(text + "c")`,
    `/^(a*)\\1*b/.test("a".repeat(1e6))`,
    "const big = 2n ** 500_000n - 1n; for (;;) String(big * big)",
    "const again = () => Promise.resolve().then(again); await again()",
  ])("is stopped inside a built-in: %s", async (body) => {
    const { enclave } = host.status.pids;
    expect(await failureOf(host.client.call("brief", body))).toMatchObject({ code: "CPU_LIMIT" });
    await until(() => isIdle(enclave));
    expect(host.status.pids.enclave).toBe(enclave);
  });

  it.each([
    "new Array(2e8).fill(1)",
    `"x".repeat(5e8)`,
    `"x".repeat(4e6).split("")`,
    `let text = "x".repeat(1e3); for (let i = 0; i < 19; i++) text += text; return new TextEncoder().encode(text)`,
    `JSON.parse("[" + "{},".repeat(1e6) + "0]")`,
    `eval("[" + "[],".repeat(2e6) + "]")`,
    "new ArrayBuffer(1, { maxByteLength: 2 ** 30 }).resize(2 ** 30)",
    "const all = []; for (const big = 2n ** 999_999n; ; ) all.push(big + 1n)",
    `/(?:a|b)*c/.test("a".repeat(8e6))`,
  ])("cannot take more memory than it has: %s", async (body) => {
    const caught = `try { ${body} } catch (error) { return String(error); }`;
    expect(await failureOf(host.client.call("small", caught))).toMatchObject({ code: "MEMORY_LIMIT" });
  });

  const nested = (start: string, wrap: string) => `let it = ${start}; for (let i = 0; i < 1e5; i++) it = ${wrap};`;

  it.each([
    `JSON.parse("[".repeat(1e6))`,
    `eval("(".repeat(1e6))`,
    `new RegExp("(?:".repeat(1e6))`,
    `${nested("[]", "[it]")} JSON.stringify(it)`,
    `${nested("[]", "[it]")} it.flat(Infinity)`,
    `${nested("[]", "new Proxy(it, {})")} Array.isArray(it); it.a`,
    `${nested("{}", "new Proxy(it, {})")} Object.keys(it)`,
    `${nested("function () {}", "Object.defineProperty(it.bind(), 'name', { value: '' })")} ({}) instanceof it; it()`,
    `${nested("[1].values()", "(function* (inner) { yield* inner; })(it)")} it.next()`,
  ])("cannot overflow the enclave's stack: %s", async (body) => {
    expect(await run(`try { ${body} } catch (error) { return error.name; }`)).toMatch(/^(Range|Syntax)Error$/);
  });

  it("is stopped in a recursion that QuickJS does not check", async () => {
    const body = `${nested("[1].values()", "it.map(String)")} try { it.next(); } catch {}`;
    expect(await failureOf(run(body))).toMatchObject({ code: "MEMORY_LIMIT" });
  });
});
