import { requireMachineFor } from "../../sdk/host/mode.js";
import { main as test } from "./test.js";

/** Runs the steps that need SGX hardware. Without it this fails, and never skips. */
export async function main(jestArgs: string[]): Promise<void> {
  requireMachineFor("sgx");
  await test(["--testMatch=<rootDir>/test/*.hardware.ts", "--testTimeout=180000", ...jestArgs]);
}
