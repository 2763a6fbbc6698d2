import { join } from "node:path";
import { OFFERED_BUILTINS, UNAVAILABLE_BUILTINS } from "../../bundler/source/node-builtins.js";
import { itMatchesNode } from "../support/differential.js";
import { useHost } from "../support/host.js";

const host = useHost({
  "run.mjs": `import { createRequire } from "node:module";
    export const config = { vars: { GREETING: "hello" } };
    const AsyncFunction = (async () => {}).constructor;
    export default (code) => new AsyncFunction("require", code)(createRequire(import.meta.url));`,
});
const run = (code: string) => host.client.call("run", code);
const failureOf = (code: string) => run(`try { await ${code}; } catch (error) { return [error.code, error.message]; }`);

describe.each([
  ["buffer", 120],
  ["text", 120],
  ["values", 120],
  ["flow", 30],
])("%s", (name, rounds) => itMatchesNode(host, { file: join(__dirname, `probes/node-${name}.ts`), rounds }));

it("has the modules that the bundler expects, with or without the prefix", async () => {
  const names = await run(`
    const names = require("module").builtinModules.map((name) => name.replace("node:", ""));
    return names.filter((name) => Object(require(name)) === require("node:" + name));`);
  expect(names).toEqual([...OFFERED_BUILTINS, ...UNAVAILABLE_BUILTINS].sort());
});

it("can read every member of every module", async () => {
  const missing = await run(`return require("module").builtinModules.flatMap((name) =>
    Object.entries(require(name)).filter(([, value]) => value === undefined).map(([key]) => name + "." + key));`);
  expect(missing).toEqual(["process._maxListeners", "process.exitCode"]);
});

it("gives the same module to each form of import", async () => {
  await host.deploy({
    "forms.ts": `import path, { join } from "path";
      import * as all from "node:path";
      export default async () => {
        const late = await import("node:path");
        return [path.join, all.join, late.join, late.default.join, require("path").join].map((each) => each === join);
      };`,
  });
  expect(await host.client.call("forms")).toEqual([true, true, true, true, true]);
});

it("describes a fixed process, with the config's vars", async () => {
  expect(
    await run(`return [process.env, process.cwd(), require("os").totalmem(), require("process") === process]`),
  ).toEqual([{ GREETING: "hello" }, "/", 128 * 2 ** 20, true]);
});

it("fails the call whose tick throws", async () => {
  const code = `process.nextTick(() => { throw new Error("from a tick"); }); await new Promise(() => {});`;
  await expect(run(code)).rejects.toMatchObject({
    code: "FUNCTION_ERROR",
    message: expect.stringContaining("from a tick"),
  });
});

describe("a module that an enclave cannot offer", () => {
  it("can be destructured, promisified and subclassed", async () => {
    const code = `const { readFile, promises: { stat }, existsSync } = require("fs");
      class Socket extends require("net").Socket {}
      return [typeof require("util").promisify(readFile), typeof stat, typeof Socket, existsSync("/")];`;
    expect(await run(code)).toEqual(["function", "function", "function", false]);
  });

  it.each([
    ['require("fs").readFileSync("a")', "ENOENT", /^fs.readFileSync is not offered: an enclave has no file system/],
    ['require("fs").writeSync(3, "a")', "ENOENT", /no file system/],
    ['require("fs/promises").stat("a")', "ENOENT", /no file system/],
    ['new Promise((_, reject) => require("fs").stat("a", reject))', "ENOENT", /no file system/],
    ['new (class extends require("net").Socket {})()', "ERR_NOT_OFFERED", /^net.Socket .* use fetch/],
    ['new (require("tls").TLSSocket)().connect(443)', "ERR_NOT_OFFERED", /^tls.TLSSocket.connect .* use fetch/],
    ['require("child_process").execSync("true")', "ERR_NOT_OFFERED", /cannot start processes/],
    ["process.exit(1)", "ERR_NOT_OFFERED", /return or throw/],
    ['require("left-pad")', "MODULE_NOT_FOUND", /not in the function's bundle/],
  ])("says why %s fails", async (code, errorCode, message) => {
    expect(await failureOf(code)).toEqual([errorCode, expect.stringMatching(message)]);
  });
});

describe("Buffer's native code", () => {
  it("takes detached, shrunken and wrong arguments", async () => {
    const code = `
      const detached = Buffer.alloc(8);
      detached.buffer.transfer();
      const memory = new ArrayBuffer(8, { maxByteLength: 8 });
      const shrunken = Buffer.from(memory, 4, 4);
      memory.resize(2);
      const lying = Object.defineProperty(Buffer.alloc(2), "length", { value: 1e6 });
      const { isUtf8, isAscii } = require("buffer");
      const uses = [isUtf8, isAscii, (bytes) => bytes.latin1Slice(), (bytes) => bytes.ucs2Slice(),
        (bytes) => bytes.lastIndexOf("a"), (bytes) => bytes.indexOf("a", 999), (bytes) => Buffer.compare(bytes, lying)];
      const outcomes = [detached, shrunken, lying, null, "text"].flatMap((bytes) => uses.map((use) => {
        try { return use(bytes), "returned"; } catch (error) { return error.name; }
      }));
      return [...new Set(outcomes)].sort();`;
    expect(await run(code)).toEqual(["RangeError", "TypeError", "returned"]);
  });

  it("ends a slow search at the CPU limit", async () => {
    await host.deploy({
      "slow.js": `export const config = { cpuMs: 100 };
        export default () => Buffer.alloc(2e7).lastIndexOf(Buffer.alloc(1e7).fill(1, 1e7 - 1));`,
    });
    await expect(host.client.call("slow")).rejects.toMatchObject({ code: "CPU_LIMIT" });
  });
});
