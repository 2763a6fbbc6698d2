import { conda } from "../toolchain/conda.js";

/** Solves scripts/toolchain/specs.json into lock.json. */
export async function main(): Promise<void> {
  await conda(["lock"]);
}
