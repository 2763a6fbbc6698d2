import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { shipped } from "../../generated/release.js";
import { hashesOf } from "../../scripts/lib/files.js";
import { inCache, inRepo } from "../../scripts/lib/paths.js";
import { Folder, makeFreshClone } from "./installing.js";

// Enough for a native build with nothing cached.
const installTimeoutMs = 20 * 60_000;

const quietly = ["--prefer-offline", "--no-audit", "--no-fund"];

const handler = `import type { Config, Context } from "tfaas";

export const config = { vars: { FLOOR: "30000" } } satisfies Config;

export default async function (input: { income: number }, _ctx: Context) {
  return { approved: input.income > 30_000 };
}
`;

const typedUse = `import { connect, TfaasError } from "tfaas";
import { bundle } from "tfaas/bundler";
import { startEmulator } from "tfaas/testing";

export async function deploy(): Promise<TfaasError["code"] | undefined> {
  await (await connect()).deploy([await bundle("handler.ts")]);
  // @ts-expect-error: this is an error only if the package's types were found.
  await connect({ host: 443 });
  // @ts-expect-error: likewise.
  await startEmulator({ fetch: () => 1 });
  return undefined;
}
`;

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "tfaas-package-")));
const home = join(scratch, "home");
let clone: Folder;

beforeAll(async () => {
  clone = await makeFreshClone(join(scratch, "clone"), home);
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

async function pack(): Promise<string> {
  // Nothing but the name may reach stdout, or `npm install $(npm pack)` would break.
  const filename = (await clone.run("npm", "pack", "--pack-destination", scratch)).trimEnd();
  // What is installed must not lean on the clone's build.
  for (const built of ["build", "dist", "node_modules"]) rmSync(join(clone.path, built), { recursive: true });
  return join(scratch, filename);
}

function useProject(origin: string, locate: () => Promise<string>) {
  const project = new Folder(join(scratch, `project from ${origin}`), home);
  const native = join(project.path, "node_modules/tfaas/dist/native");
  // With --no, npx never falls back to a package of this name in the registry.
  const tfaas = (...args: string[]) => project.run("npx", "--no", "--", "tfaas", ...args);

  beforeAll(async () => {
    await project.run("npm", "install", "--prefix", project.path, ...quietly, await locate());
  }, installTimeoutMs);

  afterAll(async () => {
    if (existsSync(join(project.path, ".tfaas"))) await tfaas("host", "stop");
  });

  it("has the bytes and the measurements of this clone's build, though it was built in another folder", async () => {
    expect(hashesOf(native)).toEqual(hashesOf(inRepo("dist/native")));
    const release = JSON.stringify(join(native, "../generated/release.js"));
    expect(JSON.parse(await project.run("node", "-p", `JSON.stringify(require(${release}).shipped)`))).toEqual(shipped);
    expect(shipped.emulated).toBe(hashesOf(native)["bin/tfaas-enclave"]);
  });

  return { project, native, tfaas };
}

describe("the package, installed from a tarball", () => {
  const { project, native, tfaas } = useProject("a tarball", pack);

  it(
    "goes from an empty folder to a tested and deployed function",
    async () => {
      await tfaas("init");
      // Vitest is for a later test.
      await project.run("npm", "install", ...quietly, "--save-dev", "vitest@4.1.12");
      const report = JSON.parse(await project.run("npm", "--silent", "test", "--", "--json", "--detectOpenHandles"));
      expect(report).toMatchObject({ numPassedTests: 1, openHandles: [] });
      await project.run("npm", "run", "typecheck");
      await tfaas("deploy", "handler.ts");
      expect(JSON.parse(await tfaas("invoke", "handler", "--data", '{"name":"Ada"}'))).toEqual({
        greeting: "Hello, Ada!",
      });
    },
    installTimeoutMs,
  );

  describe("has an emulator that works under", () => {
    const node = (...args: string[]) => project.run("node", ...args);
    beforeAll(() => cpSync(join(__dirname, "fixtures"), join(project.path, "runners"), { recursive: true }));

    it("Jest, with CommonJS and ES modules in parallel workers", async () => {
      const config = JSON.stringify({
        testRegex: "jest\\.[cm]js$",
        roots: ["runners"],
        transform: {},
        testTimeout: 60_000,
      });
      const flags = ["--config", config, "--maxWorkers=2", "--no-cache", "--json"];
      const report = JSON.parse(await node("--experimental-vm-modules", "node_modules/jest/bin/jest.js", ...flags));
      expect(report).toMatchObject({ numPassedTests: 2 });
    });

    it("Vitest", async () => {
      const report = JSON.parse(await node("node_modules/vitest/vitest.mjs", "run", "runners", "--reporter=json"));
      expect(report).toMatchObject({ numPassedTests: 1 });
    });

    it("node:test", async () => {
      expect(await node("--test", "--test-reporter=tap", "runners/node-test.mjs")).toContain("# pass 1");
    });
  });

  it("gives one TfaasError class to import and require, in the SDK and the bundler", async () => {
    project.write(
      "load.mjs",
      `import { createRequire } from "node:module";
      import { TfaasError } from "tfaas";
      import { bundle } from "tfaas/bundler";
      const require = createRequire(import.meta.url);
      const error = await bundle("missing.ts").catch((error) => error);
      const same = [TfaasError === require("tfaas").TfaasError, bundle === require("tfaas/bundler").bundle];
      console.log(JSON.stringify([...same, error instanceof TfaasError]));`,
    );
    expect(JSON.parse(await project.run("node", "load.mjs"))).toEqual([true, true, true]);
  });

  it("has types for ES modules and for CommonJS", async () => {
    project.write("typed.ts", handler);
    project.write("use.mts", typedUse);
    project.write("use.cts", typedUse);
    const options = ["--ignoreConfig", "--noEmit", "--strict", "--module", "node16", "--types", "node"];
    const tsc = [inRepo("node_modules/typescript/bin/tsc"), ...options, "--typeRoots", inRepo("node_modules/@types")];
    expect(await project.run("node", ...tsc, "typed.ts", "use.mts", "use.cts")).toBe("");
  });

  it.each(["tfaas-host", "tfaas-enclave"])("runs %s on its own libraries and glibc alone", async (program) => {
    const loaded = (await project.run("ldd", join(native, "bin", program))).match(/\S+ => .*/g);
    const foreign = loaded.filter((line) => !line.includes(native) && !/^lib(c|m|dl|rt|pthread)\.so/.test(line));
    expect(foreign).toEqual([]);
  });

  it("carries its libraries' licences, and no path of the machine that built it", () => {
    expect(readdirSync(join(native, "licenses"))).toEqual(expect.arrayContaining(["nodejs", "openssl", "llhttp"]));
    const files = ["bin", "lib"].flatMap((folder) =>
      readdirSync(join(native, folder)).map((name) => join(folder, name)),
    );
    const leaking = files.filter((file) => {
      const bytes = readFileSync(join(native, file));
      return bytes.includes(inCache()) || bytes.includes(clone.path);
    });
    expect(leaking).toEqual([]);
  });
});

// npm packs what it builds from git, so the tests of the tarball's contents hold here too.
describe("the package, installed from git", () => {
  const { project, tfaas } = useProject("git", async () => `git+file://${clone.path}`);

  it("deploys a function and calls it", async () => {
    project.write("handler.ts", handler);
    await tfaas("deploy", "handler.ts");
    expect(JSON.parse(await tfaas("invoke", "handler", "--data", '{"income":52000}'))).toEqual({ approved: true });
  });
});
