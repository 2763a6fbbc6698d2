import { runInNewContext } from "node:vm";
import { failureOf } from "./support/failure.js";
import { ECHO, useHost } from "./support/host.js";

const host = useHost({ "echo.ts": ECHO });

describe("calls a handler written as", () => {
  it.each([
    ["a default export", "default.ts", "export default function ({ n }: { n: number }) { return n + 1; }"],
    ["an async default export", "async.mjs", "export default async ({ n }) => n + 1;"],
    ["module.exports", "commonjs.cjs", "module.exports = ({ n }) => n + 1;"],
    ["exports.default", "commonjs-default.js", "exports.default = ({ n }) => n + 1;"],
    ["a Lambda handler", "lambda.ts", "export const handler = async (event: { n: number }) => event.n + 1;"],
    ["a CommonJS Lambda handler", "lambda-commonjs.js", "exports.handler = async (event) => event.n + 1;"],
    [
      "a Lambda handler with a callback",
      "lambda-callback.js",
      "exports.handler = (event, context, callback) => { setTimeout(() => callback(null, event.n + 1), 1); };",
    ],
    ["an OpenWhisk action", "whisk.js", "export function main({ n }) { return n + 1; }"],
    ["a CommonJS OpenWhisk action", "whisk-commonjs.js", "exports.main = ({ n }) => n + 1;"],
    [
      "a module with top-level await",
      "await.mjs",
      "const one = await Promise.resolve(1); export default ({ n }) => n + one;",
    ],
  ])("%s", async (_, file, source) => {
    const [{ name }] = await host.deploy({ [file]: source });
    expect(await host.client.call(name, { n: 41 })).toBe(42);
  });
});

describe("inputs and outputs", () => {
  it.each([[null], [0], [false], [""], ["Zoë \u{1F512} \u0000 \ud800"], [[1, [2.5, { a: null }]]], [{ "": {} }]])(
    "carry %j unchanged",
    async (value) => expect(await host.client.call("echo", value)).toStrictEqual(value),
  );

  it("follow JSON's rules", async () => {
    expect(await host.client.call("echo")).toBeNull();
    const input = { at: new Date(0), gone: undefined, nan: NaN };
    expect(await host.client.call("echo", input)).toStrictEqual({ at: "1970-01-01T00:00:00.000Z", nan: null });
  });

  it("travel as bytes for a Buffer, a view, or another realm's Uint8Array", async () => {
    const inputs = [Buffer.of(0, 255), Uint8Array.of(9, 0, 255).subarray(1), runInNewContext("Uint8Array.of(0, 255)")];
    for (const input of inputs) expect(await host.client.call("echo", input)).toStrictEqual(Uint8Array.of(0, 255));
    expect(await host.client.call("echo", new Uint8Array())).toStrictEqual(new Uint8Array());
  });

  it("are those of the moment of the call, even if the buffer is then reused", async () => {
    const buffer = Uint8Array.of(1);
    const output = host.client.call("echo", buffer);
    buffer[0] = 2;
    expect(await output).toEqual(Uint8Array.of(1));
  });
});

it("gives a function its vars and its request id", async () => {
  await host.deploy({
    "settings.ts": `export const config = { vars: { REGION: "eu" } };
      export default (_: unknown, ctx: { requestId: string }) => { throw new Error(JSON.stringify([process.env, ctx.requestId])); };`,
  });
  const error = await failureOf(host.client.call("settings"));
  expect(error.message).toContain(JSON.stringify([{ REGION: "eu" }, error.requestId]));
});

it("runs promises and timers in JavaScript's order", async () => {
  await host.deploy({
    "order.ts": `export default () => new Promise((resolve) => {
      const seen: string[] = [];
      clearTimeout(setTimeout(() => seen.push("cleared"), 0));
      setTimeout((word: string) => {
        seen.push(word);
        const interval = setInterval(() => {
          if (seen.push("tick") < 7) return;
          clearInterval(interval);
          setTimeout(() => resolve(seen), 20);
        }, 1);
      }, 0, "timer");
      Promise.resolve().then(() => seen.push("promise"));
      queueMicrotask(() => seen.push("microtask"));
      seen.push("now");
    });`,
  });
  expect(await host.client.call("order")).toEqual(["now", "promise", "microtask", "timer", "tick", "tick", "tick"]);
});

describe("what a function throws", () => {
  it("reaches its owner with a stack in terms of the source", async () => {
    host.sandbox.write("package.json", "{}");
    host.sandbox.write(
      "src/a.ts",
      'type Unused = string;\nexport function check(): never {\n  throw new RangeError("no good");\n}',
    );
    await host.deploy({
      "thrower.ts": 'import { check } from "./src/a";\n\nexport default async () => {\n  await 0;\n  check();\n};',
    });

    const error = await failureOf(host.client.call("thrower"));
    expect(error).toMatchObject({ code: "FUNCTION_ERROR", mayHaveRun: true, requestId: expect.stringMatching(/./) });
    expect(error.message).toMatch(/no good.*\n {4}at check \(src\/a\.ts:3:9\)\n {4}at .*thrower\.ts:5:3\)?$/);
    expect(error.message).not.toMatch(/webpack|tfaas:|tfaas-test-/i);
    expect(error.stack).toContain("src/a.ts:3");
    expect((await host.sandbox.json(["invoke", "thrower"])).value.error.message).toContain("src/a.ts:3");
  });

  it.each([
    ["while loading", "loading.js", 'throw new Error("at load");\nexport default () => 1;', /at load[^]*loading\.js:1/],
    ["that is no Error", "plain.js", 'export default () => { throw "just text"; };', /just text/],
    ["to a callback", "callback.js", 'exports.handler = (e, c, done) => done(new Error("declined"));', /declined/],
    [
      "with causes",
      "causes.js",
      'export default () => { throw new Error("a", { cause: new TypeError("b", { cause: { status: 503 } }) }); };',
      /Error: a, caused by TypeError: b, caused by {"status":503}\n +at .*causes\.js:1/,
    ],
    [
      "that is its own cause",
      "cycle.js",
      'export default () => { const error = new Error("again"); throw (error.cause = error); };',
      /Error: again\n/,
    ],
    [
      "with a cause that is not JSON",
      "odd-cause.js",
      'export default () => { throw new Error("kept", { cause: [1n] }); };',
      /Error: kept, caused by a value that cannot be shown/,
    ],
    [
      "by Promise.any",
      "any.js",
      'export default () => Promise.any(["x", "y"].map((text) => Promise.reject(new Error(text))));',
      /AggregateError: .*, caused by Error: x, caused by Error: y/,
    ],
    ["as its output becomes JSON", "bigint.js", "export default () => 1n;", /BigInt/],
  ])("%s is a FUNCTION_ERROR", async (_, file, source, message) => {
    const [{ name }] = await host.deploy({ [file]: source });
    const error = await failureOf(host.client.call(name));
    expect(error).toMatchObject({ code: "FUNCTION_ERROR", message: expect.stringMatching(message) });
  });
});
