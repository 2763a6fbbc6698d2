import { withLock } from "../lib/file-lock.js";
import { inRepo } from "../lib/paths.js";
import { buildApi } from "../build-api.js";
import { buildTargets, nativeProject } from "./cmake.js";
import { stage } from "./stage.js";
import { setUpToolchain, type Toolchain } from "./toolchain.js";

const programs = ["tfaas-host", "tfaas-enclave"];

/** Builds the host and the enclave into dist/native/, and if asked the programs that the tests and clang-tidy need. */
export async function buildNative({ withTests = false, withTestHost = false } = {}): Promise<Toolchain> {
  const toolchain = await setUpToolchain();
  await withLock(inRepo("build/native.lock"), async () => {
    const npmPackages = await buildApi();
    const targets = [...programs];
    if (withTests) targets.push("tfaas-tests", "tfaas-meter-bench", "tfaas-load");
    if (withTests || withTestHost) targets.push("tfaas-hostile-host", "tfaas-dcap-driver");
    await buildTargets(toolchain, nativeProject(toolchain), targets);
    await stage(toolchain, programs, npmPackages);
  });
  return toolchain;
}
