// The short suite. `npm run test:gramine` runs all of the others under Gramine too.
import { appendFileSync, cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ENCLAVE_SIZES } from "../sdk/host/enclave-sizes.js";
import { measureEnclave, prepareGramineFolder } from "../sdk/host/gramine-folder.js";
import { findGramine } from "../sdk/host/gramine.js";
import { nativeProgram } from "../sdk/host/programs.js";
import { gramineSuite } from "./support/gramine.js";
import { useHost } from "./support/host.js";
import { testLibraryOs } from "./support/library-os.js";
import { Sandbox } from "./support/sandbox.js";

const suite = gramineSuite("the tests under Gramine");
const [size, largerSize] = ENCLAVE_SIZES;

suite("a host in gramine mode", () => {
  const host = useHost(undefined, { mode: "gramine" });

  it("never passes for hardware", () => {
    expect(host.client.attestation).toMatchObject({ mode: "emulated", tcbStatus: "Emulated" });
  });

  testLibraryOs(host, "gramine");
});

suite("the manifest for hardware", () => {
  let sandbox: Sandbox;
  let native: string;
  let folder: string;
  const changeEnclave = () => appendFileSync(join(native, "bin/tfaas-enclave"), "\0");

  beforeEach(async () => {
    sandbox = new Sandbox();
    native = join(sandbox.dir, "another place");
    mkdirSync(native);
    cpSync(nativeProgram("tfaas-enclave"), join(native, "bin/tfaas-enclave"));
    symlinkSync(join(nativeProgram("tfaas-enclave"), "../../lib"), join(native, "lib"));
    folder = await prepareGramineFolder(sandbox.dir, { mode: "sgx", size }, native);
  });
  afterEach(() => sandbox.dispose());

  /** Runs this manifest without hardware, through a launcher that adds an argument and a variable of its own. */
  async function startDirectly() {
    mkdirSync(sandbox.dataDir);
    const launcher = sandbox.write(
      "launcher",
      `#!/bin/sh\nLD_PRELOAD=libhost.so exec "${findGramine("gramine").launcher}" tfaas emulated "${sandbox.dataDir}"`,
    );
    await sandbox.run("chmod", ["+x", launcher]);
    const mode = ["--mode", "sgx", "--gramine", launcher, "--gramine-dir", folder];
    return sandbox.run(nativeProgram("tfaas-host"), [
      "--data-dir",
      sandbox.dataDir,
      "--listen",
      "127.0.0.1:0",
      ...mode,
    ]);
  }

  it("is signed for production, and has one measurement wherever it is installed", async () => {
    const view = await sandbox.run("gramine-sgx-sigstruct-view", ["--output-format=json", join(folder, "tfaas.sig")]);
    const measurement = await measureEnclave(size);
    expect(JSON.parse(view.stdout)).toMatchObject({ mr_enclave: measurement, debug_enclave: false });
    expect(readdirSync(folder).filter((name) => name.endsWith(".pem"))).toEqual([]);
    expect(readFileSync(join(folder, "tfaas.manifest.sgx"), "utf8")).not.toMatch(/insecure|allowed_files|passthrough/);
    expect(await sandbox.run("gramine-manifest-check", [join(folder, "tfaas.manifest.sgx")])).toMatchObject({
      status: 0,
    });

    expect(await measureEnclave(largerSize)).not.toBe(measurement);
    changeEnclave();
    expect(await measureEnclave(size, native)).not.toBe(measurement);
  });

  it("takes no argument or variable from the host, and never falls back to emulation", async () => {
    const { status, stdout, stderr } = await startDirectly();
    expect([status, stdout]).toEqual([1, expect.stringContaining("this is not an SGX enclave")]);
    // The host's own programs complain of the library, and the enclave's loader must not.
    expect(stderr.slice(stderr.indexOf("Discarding cmdline arguments"))).not.toContain("libhost.so");
    expect(readdirSync(sandbox.dataDir).filter((name) => /realm|key|root/.test(name))).toEqual([]);
  });

  it("runs no file that has changed since it was measured", async () => {
    changeEnclave();
    const { status, stderr } = await startDirectly();
    expect([status, stderr]).toEqual([1, expect.stringContaining("init_exec_handle: Operation not permitted")]);
  });
});
