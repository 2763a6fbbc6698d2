import { once } from "node:events";
import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { Agent, createServer, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { processesUnder } from "./support/processes.js";
import { COMMAND, Sandbox } from "./support/sandbox.js";
import { until } from "./support/until.js";

async function startDev(sandbox: Sandbox, args: string[], launcher = [process.execPath]) {
  const temporary = join(sandbox.root, "tmp");
  mkdirSync(temporary, { recursive: true });
  const env = { TMPDIR: temporary, NODE_DISABLE_COMPILE_CACHE: "1", npm_execpath: "npm" };
  const child = sandbox.spawn(launcher[0], [...launcher.slice(1), COMMAND, "dev", ...args], { env });
  let [output, seen] = ["", 0];
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const exited = once(child, "exit");
  await until(() => /Ready on/.test(output) || child.exitCode !== null);
  const url = /Ready on (\S+)/.exec(output)?.[1];
  return {
    child,
    url,
    exited,
    /** Waits for these words, in what was printed since the last `forget`. */
    printed: (words: string) =>
      until(() => output.includes(words, seen)).catch(() => Promise.reject(new Error(`No "${words}" in:\n${output}`))),
    forget: () => (seen = output.length),
    post: async (body = "{}") => (await fetch(url, { method: "POST", body })).json(),
    leftovers: () => [...processesUnder(sandbox.root), ...readdirSync(temporary)],
  };
}

describe("reloading", () => {
  const sandbox = new Sandbox();
  let dev;
  const answers = (value) => until(async () => JSON.stringify(await dev.post()) === JSON.stringify(value));

  beforeAll(async () => {
    sandbox.write("handler.ts", "export default (;");
    dev = await startDev(sandbox, ["handler.ts", "--port", "0"]);
  });
  beforeEach(() => void dev.forget());
  afterAll(() => sandbox.dispose());

  it("outlasts a syntax error at the start, and then serves a plain handler by POST, with its logs", async () => {
    expect(await dev.post()).toMatchObject({ error: { code: "BUILD_FAILED" } });
    sandbox.write("handler.ts", 'export default ({ n }) => (console.log("got", n), n + 1);');
    await dev.printed("Serving handler, version 1");
    expect(await dev.post('{"n":41}')).toBe(42);
    await dev.printed("POST / 200");
    await dev.printed("got 41");
    expect((await fetch(dev.url)).status).toBe(400);
  });

  it("shows a broken save, and keeps the last good version", async () => {
    sandbox.write("handler.ts", "\n\nexport default (;");
    await dev.printed("handler.ts:3: syntax error");
    await dev.printed("Still serving version 1");
    expect(await dev.post('{"n":1}')).toBe(2);
  });

  it("ends a burst of saves by rename on the last text, and answers every call meanwhile", async () => {
    const calls = [];
    for (let n = 0; n < 20; n++) {
      renameSync(sandbox.write("handler.ts~", `export default () => ${n};`), join(sandbox.dir, "handler.ts"));
      calls.push(fetch(dev.url, { method: "POST", body: '{"n":0}' }));
      await new Promise((resolve) => setTimeout(resolve, n));
    }
    expect((await Promise.all(calls)).map(({ status }) => status)).toEqual(Array(20).fill(200));
    await answers(19);
  });

  it("sees a missing import appear and change, and its folder be replaced", async () => {
    sandbox.write("handler.ts", 'import word from "./lib/deep/word"; export default () => word;');
    await dev.printed("cannot be found");
    for (const word of ["appeared", "changed", "replaced", "changed again"]) {
      if (word === "replaced") rmSync(join(sandbox.dir, "lib"), { recursive: true });
      sandbox.write("lib/deep/word.ts", `export default "${word}";`);
      await answers(word);
    }
  });

  it("sees a package be installed, and a tsconfig appear and change what it extends", async () => {
    sandbox.write("handler.ts", 'import word from "words"; export default () => word;');
    await dev.printed("npm install words");
    sandbox.write("node_modules/words/index.js", 'module.exports = "installed";');
    await answers("installed");
    sandbox.write("tsconfig.json", '{ "extends": "./base.json" }');
    await dev.printed("base.json");
    for (const word of ["a", "b"]) {
      sandbox.write(`${word}.ts`, `export default "${word}";`);
      sandbox.write("base.json", JSON.stringify({ compilerOptions: { paths: { words: [`./${word}.ts`] } } }));
      await answers(word);
    }
  });

  it("takes the secrets that the config names from .env, as it changes", async () => {
    sandbox.write("handler.ts", 'export const config = { secrets: ["KEY"] }; export default (_, ctx) => ctx.secrets;');
    await dev.printed("The config names secrets that .env lacks: KEY");
    for (const value of ["one", "two"]) {
      sandbox.write(".env", `OTHER=unseen\nOTHER=twice\nanother.tool=1\nKEY=${value}\n`);
      await answers({ KEY: value });
    }
  });

  it("leaves no process or data on Ctrl-C", async () => {
    dev.child.kill("SIGINT");
    expect(await dev.exited).toEqual([0, null]);
    expect(dev.leftovers()).toEqual([]);
  });
});

describe("serving a fetch handler", () => {
  const sandbox = new Sandbox();
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  let dev;
  const open = (path, options = {}) => request(dev.url + path, { agent, ...options });
  const send = async (path, options = {}, body?) => {
    const [response] = await once(open(path, options).end(body), "response");
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };

  beforeAll(async () => {
    sandbox.write(
      "app.ts",
      `let calls = 0;
      export default { async fetch(request) {
        const url = new URL(request.url);
        if (url.pathname === "/echo") return new Response(request.body);
        if (url.pathname === "/away") return Response.redirect(new URL("/there", url));
        if (url.pathname === "/throw") throw new Error("boom");
        if (url.pathname === "/endless") {
          const start = (controller) => controller.enqueue(new Uint8Array(1));
          return new Response(new ReadableStream({ start, cancel: () => console.log("it was cancelled") }));
        }
        const headers = [["set-cookie", "a=1"], ["set-cookie", "b=2"]];
        const isSameOrigin = request.headers.get("origin") === url.origin;
        const cookie = request.headers.get("cookie");
        return Response.json({ calls: ++calls, path: url.pathname + url.search, cookie, isSameOrigin }, { headers });
      } };`,
    );
    dev = await startDev(sandbox, ["app.ts", "--port", "0", "--allow-origin", "https://front.example"]);
  });
  afterAll(() => {
    agent.destroy();
    return sandbox.dispose();
  });

  it("gives it the root of its own origin, with cookies and redirects", async () => {
    const { headers, body } = await send("/a/b?c=d", { headers: { cookie: "k=v", origin: dev.url } });
    expect(JSON.parse(body)).toMatchObject({ path: "/a/b?c=d", cookie: "k=v", isSameOrigin: true });
    expect(headers["set-cookie"]).toEqual(["a=1", "b=2"]);
    expect(headers["content-security-policy"]).toBeUndefined();
    expect((await send("/away")).headers.location).toBe(`${dev.url}/there`);
  });

  it("streams both ways at once, and cancels the response for a caller who leaves", async () => {
    const echo = open("/echo", { method: "POST" });
    echo.write("a");
    const [response] = await once(echo, "response");
    expect(String(await once(response, "data"))).toBe("a");
    echo.end("b");
    expect(await text(response.resume())).toBe("b");

    const [endless] = await once(open("/endless").end(), "response");
    await once(endless, "data");
    endless.destroy();
    await dev.printed("it was cancelled");
  });

  it("answers without reading a large body, and then answers again", async () => {
    for (const bytes of [8 << 20, 1])
      expect((await send("/", { method: "POST" }, Buffer.alloc(bytes))).status).toBe(200);
  });

  it("answers a throw with its line", async () => {
    expect(await send("/throw")).toMatchObject({ status: 500, body: expect.stringContaining("app.ts:6") });
  });

  it.each(["http://localhost:5173", "https://front.example"])("lets pages of %s call it", async (origin) => {
    const asking = { origin, "access-control-request-method": "PUT", "access-control-request-headers": "x-key" };
    const shared = { "access-control-allow-origin": origin, "access-control-allow-credentials": "true" };
    expect(await send("/", { method: "OPTIONS", headers: asking })).toMatchObject({
      status: 204,
      headers: { ...shared, "access-control-allow-methods": "PUT", "access-control-allow-headers": "x-key" },
    });
    expect(await send("/", { method: "PUT", headers: { origin } })).toMatchObject({ status: 200, headers: shared });
  });

  it.each([
    { host: "rebound.example" },
    { host: "localhost.rebound.example" },
    { origin: "https://other.example" },
    { origin: "http://127.0.0.1.other.example" },
    { origin: "null" },
    { referer: "https://other.example/page" },
    { "sec-fetch-site": "cross-site" },
  ])("runs nothing for a foreign page, known by %j", async (headers) => {
    const calls = async () => JSON.parse((await send("/")).body).calls;
    const before = await calls();
    const refusal = await send("/", { headers });
    expect([refusal.status, refusal.headers["access-control-allow-origin"]]).toEqual([403, undefined]);
    expect(await calls()).toBe(before + 1);
  });

  it("leaves no process or data when it is killed", async () => {
    expect(dev.leftovers().length).toBeGreaterThan(3);
    dev.child.kill("SIGKILL");
    await until(() => dev.leftovers().length === 0);
  });
});

describe("ending", () => {
  const sandbox = new Sandbox();
  beforeAll(() => void sandbox.write("handler.ts", "export default () => 1;"));
  afterAll(() => sandbox.dispose());

  it("fails plainly on a taken port, and leaves nothing", async () => {
    const rival = createServer().listen(0, "127.0.0.1");
    await once(rival, "listening");
    const dev = await startDev(sandbox, ["handler.ts", "--port", String(rival.address().port)]);
    rival.close();
    await dev.printed("another program has it");
    expect([await dev.exited, dev.leftovers()]).toEqual([[1, null], []]);
  });

  it("ends when the script that npm ran it from is killed", async () => {
    const dev = await startDev(
      sandbox,
      ["handler.ts", "--port", "0"],
      ["sh", "-c", '"$@"; true', "sh", process.execPath],
    );
    dev.child.kill("SIGKILL");
    await until(() => dev.leftovers().length === 0);
  });
});
