import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Sandbox } from "../../test/support/sandbox.js";
import { keepRuntime, keptManifest, runtimeOf } from "./state.js";

const sandbox = new Sandbox();
afterAll(() => sandbox.dispose());

it("keeps a runtime's files and its first manifest, whatever a later release installs or renders", () => {
  const installed = dirname(sandbox.write("native/enclave", "old"));
  keepRuntime(sandbox.dir, installed);
  sandbox.write("native/enclave", "new");
  const kept = runtimeOf(sandbox.dir);
  expect(readFileSync(join(kept, "enclave"), "utf8")).toBe("old");
  const manifestsOf = (runtime: string) => ["old", "new"].map((text) => keptManifest(runtime, 2048, () => text));
  expect([manifestsOf(kept), manifestsOf(installed)]).toEqual([
    ["old", "old"],
    ["old", "new"],
  ]);
});
