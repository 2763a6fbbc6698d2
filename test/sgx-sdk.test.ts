// The lean enclave on Intel's SGX SDK, in simulation mode. `npm run test:sgx-sdk` builds it.
import { readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shippedMeasurements } from "../sdk/attestation/shipped.js";
import { LEAN_PROGRAMS, measureLeanEnclave, requireLeanEnclave } from "../sdk/host/lean-programs.js";
import { choosePlacement } from "../sdk/host/mode.js";
import { installedRuntime } from "../sdk/host/state.js";
import { verifyQuote } from "../sdk/index.js";
import { packageRoot } from "../shared/package-root.js";
import { failureOf } from "./support/failure.js";
import { useHost } from "./support/host.js";
import { rawChannel } from "./support/raw-channel.js";
import { collateralAsJson } from "./support/verifiers.js";

const measurement = measureLeanEnclave(installedRuntime(), "simulation");
if (measurement === null) {
  process.stderr.write(
    "\n*** SKIPPED: nothing ran on Intel's SGX SDK, as this build is without it. See docs/lean.md. ***\n\n",
  );
}

it("says how to build an enclave that a package lacks, and which engine has which mode", () => {
  const nowhere = join(packageRoot, "no-such-folder");
  expect(() => requireLeanEnclave(nowhere, "sgx")).toThrow("SGX_MODE=HW npm run build");
  expect(() => choosePlacement(nowhere, { engine: "v8", mode: "simulation" })).toThrow("--engine lean");
  expect(() => choosePlacement(nowhere, { engine: "lean", mode: "gramine" })).toThrow("--engine v8");
});

(measurement === null ? describe.skip : describe)("in simulation mode", () => {
  const host = useHost(
    { "sum.ts": "export default ([a, b]: number[]) => a + b;" },
    { engine: "lean", mode: "simulation" },
  );

  it("runs in the loader, and attests to the MRENCLAVE that sgx_sign computed", async () => {
    expect(readlinkSync(`/proc/${host.status.pids.enclave}/exe`)).toMatch(/tfaas-lean-simulation$/);
    expect(host.client.attestation).toMatchObject({ engine: "lean", measurement });
    expect(await host.client.call("sum", [1, 2])).toBe(3);
  });

  it("never passes for hardware", async () => {
    expect(host.client.attestation).toMatchObject({ mode: "emulated", tcbStatus: "Emulated" });
    expect(shippedMeasurements.hardware).not.toContain(measurement);
    const channel = await rawChannel(host.port);
    const { quote, collateral } = await channel.attest().finally(() => channel.socket.destroy());
    expect((await failureOf(verifyQuote(quote, collateralAsJson(collateral)))).message).toContain(
      "not under Intel's root",
    );
    for (const mode of ["sgx", "emulated"] as const)
      expect(() => choosePlacement(host.sandbox.dataDir, { mode })).toThrow('made in the mode "simulation"');
  });

  it("turns down each call that an honest loader would not make", async () => {
    const loader = join(packageRoot, "build/sgx-sdk-sim/bin/tfaas-hostile-loader");
    const libraries = join(installedRuntime(), "lib");
    const { stdout } = await host.sandbox.run(loader, [join(libraries, LEAN_PROGRAMS.simulation.enclave)], {
      env: { LD_LIBRARY_PATH: libraries },
    });
    expect(stdout.trim().split("\n")).toEqual([
      "no rings",
      "rings inside the enclave",
      "unaligned rings",
      "a thread that was not asked for",
      "a thread past the last",
      "a second start",
      "started",
    ]);
  });

  it("seals with the simulated CPU's key, which the emulated process does not have", async () => {
    const { realm } = host.status;
    const path = join(host.sandbox.dataDir, "mode.json");
    const placement = readFileSync(path, "utf8");
    await host.stop();
    writeFileSync(path, placement.replace("simulation", "emulated"));
    expect((await host.sandbox.json(["host", "start"])).value.error.message).toContain("cannot unseal");
    writeFileSync(path, placement);
    await host.start();
    expect(host.status.realm).toBe(realm);
  });
});
