import assert from "node:assert";
import { existsSync, readdirSync } from "node:fs";
import { relative } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { bundle } from "../bundler/index.js";
import { Sandbox } from "../test/support/sandbox.js";
import { startEmulator } from "./index.js";

const sandbox = new Sandbox();
const relay = sandbox.write(
  "relay.ts",
  `export const config = { egress: ["api.example", "api.example:8443", "http://plain.example"] };
  export default async ({ url, init, fallback }) => {
    try {
      const response = await fetch(url, init);
      return { status: response.status, text: await response.text(), cookies: response.headers.getSetCookie() };
    } catch (error) {
      if (fallback) return fallback;
      throw error;
    }
  };`,
);
const mock = jest.fn();
let emulator;
let run;

beforeAll(async () => {
  // None of these may matter.
  jest.replaceProperty(process, "env", { ...process.env, TFAAS_HOST: "", TFAAS_KEY: "damaged", TFAAS_MODE: "sgx" });
  emulator = await startEmulator({ fetch: mock });
  run = await emulator.deploy(relay);
});
beforeEach(() => {
  mock.mockReset();
  jest.restoreAllMocks();
});
afterAll(async () => {
  await emulator.stop();
  await sandbox.dispose();
});

describe("deploy", () => {
  it("gives the hash that production has, and writes nothing to the project or to TFAAS_HOME", async () => {
    expect(run.hash).toBe((await bundle(relay)).hash);
    expect(run.url).toBe(`https://${emulator.client.host}/${emulator.client.provider}/relay`);
    expect(existsSync(sandbox.home)).toBe(false);
    expect(readdirSync(sandbox.dir)).toEqual(["relay.ts"]);
  });

  it("finds a handler from the calling file, from the working directory, and by URL", async () => {
    const path = `${__dirname}/../examples/echo.ts`;
    for (const file of ["../examples/echo.ts", relative(process.cwd(), path), pathToFileURL(path)]) {
      expect(await (await emulator.deploy(file))({ list: [1] })).toStrictEqual({ list: [1] });
    }
    await expect(emulator.deploy("./none.ts")).rejects.toThrow(`There is no "./none.ts" in ${__dirname} or `);
  });

  it("rejects with the build's error, or for an unknown option", async () => {
    const broken = sandbox.write("broken.ts", "\nexport default (;");
    await expect(emulator.deploy(broken)).rejects.toMatchObject({
      code: "BUILD_FAILED",
      message: expect.stringContaining("broken.ts:2"),
    });
    await expect(emulator.deploy(relay, { secret: {} })).rejects.toThrow('no option "secret"');
    await expect(startEmulator({ fetch: new Response() })).rejects.toThrow("fetch must be a function");
  });

  it("never lets an earlier deploy's handle run later code", async () => {
    const first = await emulator.deploy(sandbox.write("changing.ts", "export default () => 1;"));
    const second = await emulator.deploy(sandbox.write("changing.ts", "export default () => 2;"));
    expect(await second()).toBe(2);
    await expect(first()).rejects.toMatchObject({ code: "FUNCTION_CHANGED" });
  });

  it("serves a fetch handler, whose JSON is of the test's own realm", async () => {
    const source = "export default { fetch: (request) => Response.json({ path: new URL(request.url).pathname }) };";
    const app = await emulator.deploy(sandbox.write("app.ts", source));
    expect(await (await app.fetch("/users")).json()).toStrictEqual({ path: "/users" });
  });
});

describe("secrets and logs", () => {
  const source = `export const config = { secrets: ["KEY"] };
  export default (_, ctx) => ctx.secrets.KEY;`;

  it("keeps each deploy's secrets its own", async () => {
    const [one, two] = ["one.ts", "two.ts"].map((name) => sandbox.write(name, source));
    const first = await emulator.deploy(one, { secrets: { KEY: "a" } });
    const later = await Promise.all([
      emulator.deploy(two, { secrets: { KEY: "b" } }),
      emulator.deploy(one, { secrets: { KEY: "c" } }),
      emulator.deploy(two, { secrets: { KEY: "a" } }),
    ]);
    expect(await Promise.all([first, ...later].map((each) => each()))).toEqual(["a", "b", "c", "a"]);
    expect(await emulator.client.call("two")).toBe("a");
    await expect(emulator.deploy(two)).rejects.toThrow('Pass deploy() { secrets: { KEY: "test" } }');
  });

  it("gives what was logged since the deploy", async () => {
    const path = sandbox.write("talker.ts", "export default (word) => console.warn(word, { n: 1 });");
    await (
      await emulator.deploy(path)
    )("earlier");
    const talker = await emulator.deploy(path);
    await talker("later");
    expect(await talker.logs()).toMatchObject([{ level: "warn", message: "later { n: 1 }" }]);
  });
});

describe("the fetch mock", () => {
  it.each(["https://api.example/a?b=%20", "https://api.example:8443/", "http://plain.example/c"])(
    "gets a Request for %s, and its Response reaches the function",
    async (url) => {
      let seen;
      mock.mockImplementation(async (request) => {
        seen = [
          request instanceof Request,
          request.method,
          request.url,
          request.headers.get("x-key"),
          await request.json(),
        ];
        const headers = [
          ["set-cookie", "a=1"],
          ["set-cookie", "b=2"],
          ["content-encoding", "gzip"],
        ];
        return new Response(gzipSync("made"), { status: 201, headers });
      });
      const init = { method: "PUT", headers: { "x-key": "k" }, body: '{"n":1}' };
      expect(await run({ url, init })).toStrictEqual({ status: 201, text: "made", cookies: ["a=1", "b=2"] });
      expect(seen).toStrictEqual([true, "PUT", url, "k", { n: 1 }]);
    },
  );

  it("sees nothing that egress forbids, even after a redirect", async () => {
    await expect(run({ url: "http://api.example/" })).rejects.toThrow("not in the function's egress list");
    expect(mock).not.toHaveBeenCalled();
    mock.mockImplementation(() => Response.redirect("https://other.example/"));
    await expect(run({ url: "https://api.example/" })).rejects.toThrow("not in the function's egress list");
    expect(mock).toHaveBeenCalledTimes(1);
  });

  it("streams both bodies at once", async () => {
    const source = `export const config = { egress: ["api.example"] };
    export default async function* () {
      const { readable, writable } = new TransformStream();
      const writer = writable.getWriter();
      const { body } = await fetch("https://api.example/", { method: "POST", body: readable, duplex: "half" });
      const reader = body.getReader();
      for (const byte of [1, 2]) {
        writer.write(Uint8Array.of(byte));
        yield (await reader.read()).value;
      }
      await writer.close();
    }`;
    mock.mockImplementation((request) => new Response(request.body));
    const talk = await emulator.deploy(sandbox.write("talk.ts", source));
    const values = [];
    for await (const value of talk.stream()) values.push(value);
    expect(values).toStrictEqual([Uint8Array.of(1), Uint8Array.of(2)]);
  });

  it("shows what it throws: in the call's error, and on the console even if the handler recovers", async () => {
    const printed = jest.spyOn(console, "error").mockImplementation(() => undefined);
    const cause = new Error("no such applicant");
    mock.mockRejectedValue(cause);
    await expect(run({ url: "https://api.example/x" })).rejects.toMatchObject({
      code: "FUNCTION_ERROR",
      message: expect.stringContaining("The fetch mock failed for GET https://api.example/x: no such applicant"),
      cause,
    });
    expect(await run({ url: "https://api.example/x", fallback: "recovered" })).toBe("recovered");
    expect(printed.mock.calls.map(([, thrown]) => thrown)).toEqual([cause, cause]);
    mock.mockReset();
    await expect(run({ url: "https://api.example/" })).rejects.toThrow("it gave undefined, not a Response");
  });

  it.each([() => expect("sent").toBe("wanted"), () => assert.equal("sent", "wanted")])(
    "fails the call on a failed assertion, though the handler recovers",
    async (assertion) => {
      jest.spyOn(console, "error").mockImplementation(() => undefined);
      mock.mockImplementation(assertion);
      await expect(run({ url: "https://api.example/", fallback: "recovered" })).rejects.toThrow("wanted");
    },
  );

  it("fails a request quietly, and once, with Response.error()", async () => {
    const printed = jest.spyOn(console, "error");
    mock.mockReturnValueOnce(new Response("up")).mockReturnValue(Response.error());
    await run({ url: "https://api.example/" });
    expect(await run({ url: "https://api.example/", fallback: "down" })).toBe("down");
    expect([mock.mock.calls.length, printed.mock.calls.length]).toEqual([2, 0]);
  });
});
