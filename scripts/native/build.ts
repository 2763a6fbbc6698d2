import { withLock } from "../lib/file-lock.js";
import { inRepo } from "../lib/paths.js";
import { buildApi } from "../build/api.js";
import { buildTargets, nativeProject } from "./cmake.js";
import { prepareQuickJs } from "./quickjs.js";
import { buildOnSgxSdk, sgxSdkOfEnvironment } from "./sgx-sdk.js";
import { stage } from "./stage.js";
import { setUpToolchain, type Toolchain } from "./toolchain.js";

const programs = ["tfaas-host", "tfaas-enclave", "tfaas-lean-enclave"];

/** Builds the host and the enclave into dist/native/, and if asked the programs that the tests and clang-tidy need. */
export async function buildNative({ withTests = false, withTestHost = false } = {}): Promise<Toolchain> {
  const toolchain = await setUpToolchain();
  await withLock(inRepo("build/native.lock"), async () => {
    const npmPackages = await buildApi();
    prepareQuickJs(toolchain);
    const targets = [...programs];
    if (withTests) targets.push("tfaas-tests", "tfaas-lean-tests", "tfaas-meter-bench", "tfaas-load");
    if (withTests || withTestHost)
      targets.push("tfaas-hostile-host", "tfaas-dcap-driver", "tfaas-lean-dcap-driver", "tfaas-store-driver");
    await buildTargets(toolchain, nativeProject(toolchain), targets);
    const sdk = sgxSdkOfEnvironment();
    await stage(
      toolchain,
      [...programs, "tfaas-redis-tls.so"],
      npmPackages,
      sdk && (await buildOnSgxSdk(toolchain, sdk)),
    );
  });
  return toolchain;
}
