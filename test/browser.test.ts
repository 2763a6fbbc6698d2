// The browser's build of the SDK, and the web page example, in headless Chromium.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import type { Browser, Page } from "playwright-core";
import webpack from "webpack";
import { packageRoot } from "../shared/package-root.js";
import { tlsIdentity } from "./support/certificates.js";
import { describeInBrowser, launchChromium } from "./support/chromium.js";
import { ECHO, useHost } from "./support/host.js";
import { listen } from "./support/loopback.js";
import { overHttp1, startProxy, wholeOf, type TestProxy } from "./support/proxy.js";
import { until } from "./support/until.js";

const PUBLIC = "export const config = { public: true };\n";
const host = useHost({
  "private.ts": ECHO,
  "twice.ts": `${PUBLIC}export default async function* (parts) { for await (const part of parts) yield part * 2; }`,
  "app.ts": `${PUBLIC}export default { fetch: async (request) => new Response(await request.arrayBuffer(), {
    headers: { seen: request.headers.get("cookie") + " " + request.method } }) };`,
});
const sdk = readFileSync(join(packageRoot, "dist/browser/tfaas.mjs"));

describe("the browser's build", () => {
  let entry: string;
  beforeAll(() => {
    mkdirSync(join(host.sandbox.dir, "node_modules"));
    symlinkSync(packageRoot, join(host.sandbox.dir, "node_modules/tfaas"));
    entry = host.sandbox.write("page.mjs", 'import * as tfaas from "tfaas";\nglobalThis.tfaas = tfaas;');
  });

  it("is under 100 kB gzipped", () => {
    expect(gzipSync(sdk).length).toBeLessThan(100_000);
  });

  it("is what esbuild finds, and needs nothing else", () => {
    const { metafile, warnings } = buildSync({ entryPoints: [entry], bundle: true, write: false, metafile: true });
    expect(warnings).toEqual([]);
    expect(Object.keys(metafile.inputs)).toEqual([expect.stringMatching(/browser\/tfaas\.mjs$/), expect.anything()]);
  });

  it("is what webpack finds, and needs no polyfill", async () => {
    const config = { entry, mode: "none", target: "web", output: { path: host.sandbox.root } } as const;
    const stats = await new Promise<webpack.Stats>((resolve, reject) => {
      webpack(config, (error, result) => (error ? reject(error) : resolve(result!)));
    });
    const {
      errors,
      warnings,
      modules = [],
    } = stats.toJson({ all: false, errors: true, warnings: true, modules: true });
    expect([errors, warnings]).toEqual([[], []]);
    expect(modules.flatMap(({ name }) => name ?? [])).toEqual([
      expect.anything(),
      expect.stringMatching(/browser\/tfaas\.mjs$/),
    ]);
  });
});

describeInBrowser("in Chromium", () => {
  let browser: Browser;
  let page: Page;
  beforeAll(async () => {
    browser = await launchChromium();
    // The certificates here are the tests' own, and nothing rests on them.
    page = await browser.newPage({ ignoreHTTPSErrors: true, viewport: { width: 1100, height: 720 } });
  }, 120_000);
  afterAll(() => browser?.close());

  it("the SDK attests, calls, streams and seals, straight to a host on another origin", async () => {
    const server = createServer(({ url }, response) => {
      const isScript = url === "/tfaas.mjs";
      response.writeHead(200, { "content-type": isScript ? "text/javascript" : "text/html" });
      response.end(isScript ? sdk : '<script type="module" src="/tfaas.mjs"></script>');
    });
    const site = await listen(server);
    const url = `https://${host.status.address}`;
    const key = readFileSync(join(host.sandbox.home, "provider.key"), "utf8");
    const { token } = await host.client.createToken("private");
    const { hash } = await host.client.describe("app");
    // As text, so that nothing compiles it for Node.
    const script = `(async ({ url, key, token, provider, hash }) => {
      const { connect, openReply, verifyQuote } = await import("/tfaas.mjs");
      const codeOf = (promise) => promise.then(() => "none", (error) => error.code ?? String(error));
      const join = (options) => connect({ host: url, insecureEmulated: true, ...options });
      const [client, owner, holder] = await Promise.all([join(), join({ key }), join({ token })]);
      const any = { hash: "any", timeoutMs: 30000 };

      const doubled = [];
      const numbers = (async function* () { yield 1; yield 2; })();
      for await (const value of client.function(provider + "/twice", any).stream(numbers)) doubled.push(value);
      const init = { method: "PUT", headers: { cookie: "a=1" }, body: new Blob([new Uint8Array(400000)]), hash };
      const response = await client.fetch(provider + "/app", "/", init);
      const { envelope, replyKey } = await owner.seal("private", "queued");
      const reply = await fetch(url + "/.well-known/tfaas/envelope", { method: "POST", body: envelope });
      return {
        attestation: client.attestation,
        doubled,
        fetched: [response.headers.get("seen"), (await response.arrayBuffer()).byteLength],
        calls: [await owner.call("private", "key"), await holder.call(provider + "/private", "token", any)],
        queued: await openReply(replyKey, reply),
        refused: await Promise.all([
          connect({ host: url }),
          join({ measurements: ["0".repeat(64)] }),
          client.call(provider + "/private", 1, any),
          client.call(provider + "/twice"),
          client.call("twice", 1, any),
          verifyQuote(new Uint8Array(10), {}),
        ].map(codeOf)),
      };
    })(${JSON.stringify({ url, key, token, provider: host.client.provider, hash })})`;
    try {
      await page.goto(`http://${site.address}/`);
      expect(await page.evaluate(script)).toEqual({
        attestation: host.client.attestation,
        doubled: [2, 4],
        fetched: ["a=1 PUT", 400_000],
        calls: ["key", "token"],
        queued: "queued",
        refused: ["ATTESTATION_FAILED", "ATTESTATION_FAILED", "UNAUTHORIZED", "BAD_INPUT", "BAD_INPUT", "BAD_INPUT"],
      });
    } finally {
      site.close();
    }
  });

  describe("the web page example, behind a proxy that ends TLS,", () => {
    const NAME = "Zebedee Quillfeather";
    const SECRETS = new RegExp(`${NAME}|diabetes|monthlyPrice`, "g");
    let server: ChildProcessWithoutNullStreams;
    let forward: ReturnType<typeof overHttp1>;
    let proxy: TestProxy;
    beforeAll(async () => {
      const program = join(packageRoot, "examples/web-page/serve.mjs");
      server = host.sandbox.spawn(process.execPath, [program], { env: { PORT: "0" } });
      let output = "";
      for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => (output += text));
      await Promise.race([once(server.stdout, "data"), once(server, "close")]);
      expect(output).toMatch(/^Open /);
      forward = overHttp1(() => Number(output.split(":").at(-1)), { protocol: "http:" });
      proxy = await startProxy(forward, await tlsIdentity({ hosts: ["127.0.0.1"] }));
    }, 120_000);
    afterAll(() => {
      server.kill();
      proxy?.close();
    });

    async function submit(age: number): Promise<string | null> {
      await page.getByLabel("Age").fill(String(age));
      await page.getByRole("button").click();
      await until(async () => (await page.textContent("#result")) !== "Sending…");
      return page.textContent("#result");
    }

    it("shows what was proved, and gets a quote of which the proxy's log holds nothing", async () => {
      await page.goto(proxy.url);
      await page.getByLabel("Full name").fill(NAME);
      await page.getByLabel("Diabetes").check();
      expect(await page.textContent("#verdict")).toContain("emulated");
      expect(await page.textContent("#measurement")).toBe(host.client.attestation.measurement);
      expect(await page.textContent("#hash")).toBe((await host.client.describe("life-quote")).hash);
      // The page's own files have some of the same words.
      proxy.takeLog();

      expect(await submit(17)).toBe("We can only quote for ages 18 to 70.");
      expect(await submit(41)).toBe(`${NAME}, cover of €250,000 would cost you €46 a month.`);
      const log = proxy.takeLog();
      expect(log.match(/"POST"/g)).toHaveLength(2);
      expect(log.match(SECRETS)).toBeNull();
      expect(log).not.toMatch(/life-quote|only quote/);
      await page.screenshot({ path: join(packageRoot, "build/reports/web-page.png") });
    });

    it("would have had it all in that log, from a page that called over plain HTTPS", async () => {
      const toHost = overHttp1(() => host.port);
      proxy.meddle = () => toHost;
      const body = JSON.stringify({ name: NAME, age: 41, conditions: ["diabetes"] });
      const init = { method: "POST", headers: { "content-type": "application/json" }, body };
      await page.evaluate(
        `fetch("/${host.client.provider}/life-quote", ${JSON.stringify(init)}).then((r) => r.text())`,
      );
      expect(proxy.takeLog().match(SECRETS)).toEqual([NAME, "diabetes", NAME, "monthlyPrice"]);
    });

    it("keeps the form locked if the proxy swaps in a key of its own", async () => {
      proxy.meddle = () => async (request) => {
        const reply = await forward(request);
        const body = await wholeOf(reply.body);
        // The node's key is the last field.
        if (request.path.includes("/evidence")) body[body.length - 1] ^= 1;
        return { ...reply, body };
      };
      await page.goto(proxy.url);
      expect(await page.textContent('#verdict[data-tone="bad"]')).toContain("The host is not trusted");
      expect(await page.getByRole("button").isDisabled()).toBe(true);
    });
  });
});
