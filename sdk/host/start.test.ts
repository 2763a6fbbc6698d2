import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../shared/package-root.js";
import { startHost } from "./start.js";

// A broken installation of the package.
jest.mock("../../shared/package-root.js", () => ({
  packageRoot: jest.requireActual("node:fs").mkdtempSync(`${jest.requireActual("node:os").tmpdir()}/tfaas-package-`),
}));

const dataDir = join(packageRoot, "data");
beforeAll(() => void (process.env["TFAAS_HOME"] = join(packageRoot, "home")));
afterAll(() => rmSync(packageRoot, { recursive: true }));

function install(script: string, mode: number): void {
  const bin = join(packageRoot, "dist", "native", "bin");
  rmSync(bin, { recursive: true, force: true });
  mkdirSync(bin, { recursive: true });
  for (const name of ["tfaas-host", "tfaas-enclave"]) writeFileSync(join(bin, name), `#!/bin/sh\n${script}`, { mode });
}

it("says that the native programs are missing, and makes no folder", async () => {
  await expect(startHost({ dataDir, mode: "emulated" })).rejects.toThrow(/no native programs.*npm run build/);
  expect(existsSync(dataDir)).toBe(false);
});

it("fails with the reason of a host that dies before it is ready", async () => {
  install("echo 'GLIBC_2.28 not found' >&2; exit 127", 0o755);
  await expect(startHost({ dataDir, mode: "emulated" })).rejects.toThrow(/exit status 127.*GLIBC_2\.28 not found/);
});

it("fails with the reason that the host cannot be run", async () => {
  install("", 0o644);
  await expect(startHost({ dataDir, mode: "emulated" })).rejects.toThrow(/did not start.*EACCES/);
});
