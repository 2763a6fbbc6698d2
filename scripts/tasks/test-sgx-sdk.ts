import { sgxSdkOfEnvironment } from "../native/sgx-sdk.js";
import { main as test } from "./test.js";

const SUITES = ["test/conformance", "test/sgx-sdk", "test/hostile-host"];

/** Builds the lean enclave on Intel's SGX SDK, and runs its suites in simulation mode. Arguments replace the suites. */
export async function main(jestArgs: string[]): Promise<void> {
  process.env["SGX_MODE"] = "SIM";
  if (!sgxSdkOfEnvironment()) {
    console.error(
      "SKIPPED: nothing ran in simulation mode, as SGX_SDK does not name Intel's SGX SDK. See docs/lean.md.",
    );
    return;
  }
  process.env["TFAAS_LEAN_MODE"] = "simulation";
  await test(jestArgs.length > 0 ? jestArgs : SUITES);
}
