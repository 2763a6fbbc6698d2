import { withLock } from "../lib/file-lock.js";
import { inRepo } from "../lib/paths.js";
import { buildApi } from "../build-api.js";
import { buildTargets } from "./cmake.js";
import { stage } from "./stage.js";
import { setUpToolchain, type Toolchain } from "./toolchain.js";

const programs = ["tfaas-host", "tfaas-enclave"];

/** Builds the host and the enclave into dist/native/, and the GoogleTest program if asked. */
export async function buildNative({ withTests = false } = {}): Promise<Toolchain> {
  const toolchain = await setUpToolchain();
  await withLock(inRepo("build/native.lock"), async () => {
    const npmPackages = await buildApi();
    await buildTargets(toolchain, withTests ? [...programs, "tfaas-tests"] : programs);
    await stage(toolchain, programs, npmPackages);
  });
  return toolchain;
}
