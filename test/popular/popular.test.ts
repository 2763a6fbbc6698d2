// Each handler in fixtures/ runs unbundled in Node, and must give the same output in an isolate.
import { readdirSync, readFileSync } from "node:fs";
import { join, parse } from "node:path";
import { bundle } from "../../bundler/index.js";
import { installToolchain } from "../../scripts/toolchain/conda.js";
import { startEchoServer } from "../support/echo-server.js";
import { useHost } from "../support/host.js";
import type { Listening } from "../support/loopback.js";
import { installPackages } from "../support/npm.js";

const fixtures = join(__dirname, "fixtures");
const files = readdirSync(fixtures).filter((file) => /\.(json|[cm]js)$/.test(file));
const handlers = files.filter((file) => !file.endsWith(".json"));
/** In a handler's `egress`, it stands for the test's own server. */
const PLACEHOLDER = "127.0.0.1:8080";

const host = useHost(undefined, { allowEgress: ["127.0.0.1/32"] });
let server: Listening | undefined;
let input: { origin: string };
let expected: Record<string, unknown>;

beforeAll(async () => {
  server = await startEchoServer();
  input = { origin: `http://${server.address}` };
  for (const file of files) {
    host.sandbox.write(file, readFileSync(join(fixtures, file), "utf8").replace(PLACEHOLDER, server.address));
  }
  await installPackages(host.sandbox, "ci");
  expected = await runInNode();
}, 300_000);

afterAll(() => server?.close());

async function runInNode(): Promise<Record<string, unknown>> {
  const main = `
    const outputs = {};
    for (const file of ${JSON.stringify(handlers)}) {
      const module = await import("./" + file);
      outputs[file] = await (module.handler ?? module.default)(${JSON.stringify(input)});
    }
    process.stdout.write(JSON.stringify(outputs), () => process.exit());`;
  const node = join(await installToolchain("build"), "bin", "node");
  // No proxy may stand between an HTTP client and loopback.
  const env = { TZ: "UTC", no_proxy: "*", NO_PROXY: "*" };
  const { status, stdout, stderr } = await host.sandbox.run(node, [host.sandbox.write("in-node.mjs", main)], { env });
  if (status !== 0) throw new Error(`A handler failed in Node:\n${stderr}`);
  return JSON.parse(stdout);
}

it.each(handlers)("gives Node's output for %s", async (file) => {
  await host.client.deploy([await bundle(join(host.sandbox.dir, file))]);
  expect(await host.client.call(parse(file).name, input)).toEqual(expected[file]);
});
