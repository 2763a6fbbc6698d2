// Each function here sets out to exhaust or stall the enclave, while a neighbour has a call in flight.
import { readdirSync } from "node:fs";
import { failureOf } from "./support/failure.js";
import { useHost } from "./support/host.js";
import { limited } from "./support/limited.js";
import { growthMbDuring } from "./support/processes.js";

const host = useHost({
  "neighbour.js": `let release;
    export default (isRelease) => (isRelease ? release("alive") : new Promise((resolve) => (release = resolve)));`,
});

const keep = (value) => `for (const all = []; ; ) all.push(${value});`;
// (func (export "f") (loop (br 0)))
const WASM_LOOP = "0,97,115,109,1,0,0,0,1,4,1,96,0,0,3,2,1,0,7,5,1,1,102,0,0,10,9,1,7,0,3,64,12,0,11,11";

async function expectContained(name, code, config, body) {
  await host.deploy({ [`${name}.js`]: limited(config, body) });
  const { enclave } = host.status.pids;
  const neighbour = host.client.call("neighbour", false);
  const growthMb = await growthMbDuring([enclave], async () => {
    expect(await failureOf(host.client.call(name))).toMatchObject({ code, mayHaveRun: true });
  });
  await host.client.call("neighbour", true);
  expect(await neighbour).toBe("alive");
  expect(await host.client.call(name, true)).toBe("ok");
  expect(host.status.pids.enclave).toBe(enclave);
  expect(growthMb).toBeLessThan(200);
}

it.each([
  ["objects", keep("{ n: [all.length] }")],
  ["large-array", "return new Array(3e7).fill(0).length;"],
  ["huge-array", "return new Array(2e8).fill(1).length;"],
  ["array-from", "return Array.from({ length: 1e9 }).length;"],
  ["split", `return "x".repeat(2e8).split("").length;`],
  ["split-past-the-largest-array", `return "x".repeat(3e7).split("").length;`],
  ["flat-strings", `for (const all = []; ; ) all.push("x".repeat(5e8)), all.at(-1).indexOf("y");`],
  ["map", "for (const all = new Map(); ; ) all.set(all.size, 0);"],
  ["json-nesting", `return JSON.parse("[".repeat(2e7));`],
  ["eval-literal", `return eval("[" + "1,".repeat(1e7) + "]").length;`],
  ["regexp", `return new RegExp("(?:a|b)".repeat(2e6)).test("a");`],
  ["intl", keep(`new Intl.DateTimeFormat("de", { dateStyle: "full" })`)],
  ["buffers", keep("new Uint8Array(1e6).fill(1)")],
  ["one-buffer", "return new Uint8Array(1e9).fill(1).length;"],
  ["shared-buffers", keep("new Uint8Array(new SharedArrayBuffer(1e6)).fill(1)")],
  ["resizable", "const b = new ArrayBuffer(0, { maxByteLength: 1e9 }); b.resize(9e8); new Uint8Array(b).fill(1);"],
  ["empty-resizables", keep("new ArrayBuffer(0, { maxByteLength: 2 ** 32 })")],
  [
    "wasm-memory",
    "const m = new WebAssembly.Memory({ initial: 1 }); for (;;) m.grow(99), new Uint8Array(m.buffer).fill(1);",
  ],
  ["wasm-modules", keep(`new WebAssembly.Module(new Uint8Array([${WASM_LOOP}]))`)],
  ["wasm-tables", keep(`new WebAssembly.Table({ element: "anyfunc", initial: 1e7 })`)],
  [
    "compressors",
    keep(
      `(({ writable }) => (writable.getWriter().write(new Uint8Array(1)), writable))(new CompressionStream("gzip")), await 0`,
    ),
  ],
  ["hashes", `const { createHash } = await import("node:crypto"); ${keep(`createHash("sha512")`)}`],
  ["scrypt", `(await import("node:crypto")).scryptSync("a", "b", 8, { N: 2 ** 19, maxmem: 1e9 });`],
  ["timers", "for (;;) setTimeout(() => {}, 1e6);"],
  ["queued-chunks", "new ReadableStream({ start(stream) { for (;;) stream.enqueue(new Uint8Array(1e5).fill(1)); } });"],
  ["clones", `const text = "x".repeat(1e7); return structuredClone(Array(99).fill(text)).length;`],
])("gives MEMORY_LIMIT to %s", (name, body) => expectContained(name, "MEMORY_LIMIT", { memoryMb: 32 }, body));

it.each([
  ["microtasks", "for (;;) await 0;"],
  ["timer-loop", "await new Promise(() => setTimeout(() => { for (;;); }, 1));"],
  ["busy-timers", "for (;;) await new Promise((resolve) => setImmediate(resolve));"],
  ["caught", "for (;;) try { for (;;); } catch {} finally { continue; }"],
  ["backtracking", `return /^(a+)+$/.test("a".repeat(64) + "b");`],
  ["bigint", "return (7n ** 50000000n).toString().length;"],
  ["sparse-search", "const a = []; a[6e7] = 1; for (;;) a.lastIndexOf(2);"],
  ["wasm-loop", `new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array([${WASM_LOOP}]))).exports.f();`],
  ["pbkdf2", `(await import("node:crypto")).pbkdf2Sync("a", "b", 2e9, 32, "sha256");`],
  ["slow-scrypt", `(await import("node:crypto")).scryptSync("a", "b", 8, { N: 2 ** 14, p: 16, maxmem: 1e9 });`],
  ["rsa", `for (;;) (await import("node:crypto")).generateKeyPairSync("rsa", { modulusLength: 8192 });`],
])("gives CPU_LIMIT to %s", (name, body) => expectContained(name, "CPU_LIMIT", { cpuMs: 100 }, body));

it.each([
  ["never-settles", "await new Promise(() => {});"],
  ["short-waits", "for (;;) await new Promise((resolve) => setTimeout(resolve, 5));"],
])("gives TIMEOUT to %s", (name, body) => expectContained(name, "TIMEOUT", { timeoutMs: 500 }, body));

it.each([
  ["recursion", "const f = () => f() + 1; return f();"],
  ["native-recursion", "let a = []; for (let i = 0; i < 1e5; i++) a = [a]; return structuredClone(a);"],
  ["rejection", `Promise.reject(new Error("lost")); await new Promise((resolve) => setTimeout(resolve, 9e3));`],
])("gives FUNCTION_ERROR to %s", (name, body) => expectContained(name, "FUNCTION_ERROR", {}, body));

// V8's optimiser unwraps each bound function by a call of its own, and must stop where this thread's stack ends.
it("optimises a call of a function that is bound without end, whichever thread made its isolate", async () => {
  const source = `export const config = { cpuMs: 20000 };
    let bound = () => 1;
    for (let i = 0; i < 1e5; i++) bound = bound.bind();
    const deepest = bound;
    const hot = (calls) => { let sum = 0; for (let i = 0; i < 1000; i++) sum += i < calls ? deepest() : 0; return sum; };
    export default () => { let sum = 0; for (let i = 0; i < 20000; i++) sum += hot(i < 50 ? 1 : 0); return sum; };`;
  const names = ["bound-a", "bound-b", "bound-c", "bound-d"];
  await host.deploy(Object.fromEntries(names.map((name) => [`${name}.js`, source])));
  const { enclave } = host.status.pids;
  for (const name of names) expect(await host.client.call(name)).toBe(50);
  expect(host.status.pids.enclave).toBe(enclave);
});

it("limits the CPU of a module's top level", async () => {
  await host.deploy({ "stuck.js": "export const config = { cpuMs: 100 };\nexport default () => 1;\nwhile (Date);" });
  expect((await failureOf(host.client.call("stuck"))).code).toBe("CPU_LIMIT");
});

it("fails no other call of the instance for a stack overflow, a rejection or a promise that never settles", async () => {
  await host.deploy({
    "mixed.js": `let release;
      const recurse = () => recurse() + 1;
      export default (kind) => {
        if (kind === "overflow") return recurse();
        if (kind === "release") return release("alive");
        if (kind === "reject") Promise.reject(new Error("lost"));
        return new Promise((resolve) => kind === "wait" && (release = resolve));
      };`,
  });
  const waiting = host.client.call("mixed", "wait");
  for (const kind of ["overflow", "reject"])
    expect((await failureOf(host.client.call("mixed", kind))).code).toBe("FUNCTION_ERROR");
  expect((await failureOf(host.client.call("mixed", "hang", { timeoutMs: 50 }))).code).toBe("TIMEOUT");
  await host.client.call("mixed", "release");
  expect(await waiting).toBe("alive");
});

it.each([
  ["objects", "Array.from({ length: 1e4 }, (_, n) => ({ n }))"],
  ["buffers", "new Uint8Array(2e6).fill(1)"],
  ["wasm", "new Uint8Array(new WebAssembly.Memory({ initial: 30 }).buffer).fill(1)"],
  ["intl", `Array.from({ length: 9 }, () => new Intl.DateTimeFormat("de", { dateStyle: "full" }))`],
])("does not count dead %s against a function", async (name, value) => {
  const body = `for (let n = 0; n < 200; n++) globalThis.last = ${value}; return "done";`;
  await host.deploy({ [`dead-${name}.js`]: limited({ memoryMb: 16 }, body) });
  expect(await host.client.call(`dead-${name}`)).toBe("done");
});

it("lets no threads pile up behind a function that is slow to stop", async () => {
  await host.deploy({ "slow-to-stop.js": limited({ cpuMs: 5 }, "const a = []; a[2e7] = 1; a.lastIndexOf(2);") });
  const threads = () => readdirSync(`/proc/${host.status.pids.enclave}/task`).length;
  const before = threads();
  for (let call = 0; call < 12; call++) await failureOf(host.client.call("slow-to-stop"));
  expect(threads() - before).toBeLessThan(4);
});

it("frees an instance that was ended in the middle of a collection", async () => {
  const { enclave } = host.status.pids;
  await host.deploy({ "collecting.js": limited({ memoryMb: 32 }, keep("{ n: [all.length] }")) });
  for (let round = 0; round < 4; round++) {
    expect((await failureOf(host.client.call("collecting"))).code).toBe("MEMORY_LIMIT");
  }
  expect(await host.client.call("collecting", true)).toBe("ok");
  expect(host.status.pids.enclave).toBe(enclave);
});
