import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inCache } from "./paths.js";
import { makeSecondCache } from "./second-cache.js";

const scratch = mkdtempSync(join(tmpdir(), "tfaas-test-"));
afterAll(() => rmSync(scratch, { recursive: true }));

it("shares each download, and no toolchain or compiled object", () => {
  jest.replaceProperty(process, "env", { ...process.env, XDG_CACHE_HOME: join(scratch, "first") });
  const shared = ["hiredis-0a", "llhttp-0a", "packages", "protobuf-0a", "quickjs-0a"];
  for (const name of [...shared, "build-tools-0a", "ccache"]) mkdirSync(inCache(name), { recursive: true });
  expect(readdirSync(join(makeSecondCache(scratch), "tfaas")).sort()).toEqual(shared);
});
