import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "../bundler/index.js";
import { startEmulator, type Emulator } from "../testing/index.js";
import { externalCases } from "./support/cases.js";
import { useHost } from "./support/host.js";
import { installPackages } from "./support/npm.js";

const { folder, suite } = externalCases("packages");
const names = existsSync(folder)
  ? readdirSync(folder).filter((name) => existsSync(join(folder, name, "case.json")))
  : ["none"];

suite("handlers that use popular npm packages", () => {
  const host = useHost();
  let lean: Emulator | undefined;
  afterAll(() => lean?.stop());

  beforeAll(async () => {
    cpSync(folder, host.sandbox.dir, { recursive: true, dereference: true });
    await installPackages(host.sandbox, "install");
  }, 300_000);

  async function fetchFrom(name: string, { path, ...init }: { path: string }) {
    const response = await host.client.fetch(name, path, init);
    return { status: response.status, body: await response.text() };
  }

  async function build(name: string) {
    const handler = readdirSync(join(folder, name)).find((file) => file.startsWith("handler.")) ?? "";
    const built = await bundle(join(host.sandbox.dir, name, handler), { name });
    return { built, ...JSON.parse(readFileSync(join(folder, name, "case.json"), "utf8")) };
  }

  it.each(["zod", "lodash", "decimal-js", "noble-curves"])(
    "%s gives its expected output on the lean engine",
    async (name) => {
      const { built, input, output } = await build(name);
      const { client } = (lean ??= await startEmulator({ engine: "lean" }));
      await client.deploy([built]);
      expect(await client.call(name, input)).toEqual(output);
    },
  );

  it.each(names)("%s gives its expected output", async (name) => {
    const { built, kind, input, output } = await build(name);
    await host.client.deploy([built]);
    expect(await (kind === "fetch" ? fetchFrom(name, input) : host.client.call(name, input))).toEqual(output);
    expect((await host.client.describe(name)).manifest.dependencies).not.toEqual([]);
  });
});
