import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "../bundler/index.js";
import { externalCases } from "./support/cases.js";
import { useHost } from "./support/host.js";

const { folder, suite } = externalCases("packages");
const PACKAGE_OF = { zod: "zod", lodash: "lodash", "date-fns": "date-fns", "decimal-js": "decimal.js" };

suite("handlers that use popular npm packages", () => {
  const host = useHost();

  beforeAll(async () => {
    const { dependencies } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const pinned = Object.values(PACKAGE_OF).map((name) => `${name}@${dependencies[name]}`);
    host.sandbox.write("package.json", JSON.stringify({ private: true }));
    const flags = ["--prefix", host.sandbox.dir, "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
    expect(await host.sandbox.run("npm", ["install", ...flags, ...pinned])).toMatchObject({ status: 0 });
  }, 300_000);

  it.each(Object.entries(PACKAGE_OF))("%s gives its expected output", async (name, packageName) => {
    const files = readdirSync(join(folder, name));
    for (const file of files) host.sandbox.write(join(name, file), readFileSync(join(folder, name, file)));
    const handler = files.find((file) => file.startsWith("handler.")) ?? "";
    const { input, output } = JSON.parse(readFileSync(join(folder, name, "case.json"), "utf8"));

    await host.client.deploy([await bundle(join(host.sandbox.dir, name, handler), { name })]);
    expect(await host.client.call(name, input)).toEqual(output);
    expect((await host.client.describe(name)).manifest.dependencies).toContainEqual(
      expect.objectContaining({ name: packageName }),
    );
  });
});
