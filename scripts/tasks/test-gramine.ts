import { requireMachineFor } from "../../sdk/host/mode.js";
import { main as test } from "./test.js";

/** Runs Jest with every host under Gramine. Arguments go to Jest. */
export async function main(jestArgs: string[]): Promise<void> {
  requireMachineFor("gramine");
  process.env["TFAAS_MODE"] = "gramine";
  // Gramine hashes each measured file as it starts, which takes seconds.
  await test(["--testTimeout=180000", ...jestArgs]);
}
