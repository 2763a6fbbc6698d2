// The lean enclave on Intel's SGX SDK, which is built wherever SGX_SDK names one.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { LEAN_PROGRAMS, type SdkMode } from "../../sdk/host/lean-programs.js";
import { inRepo } from "../lib/paths.js";
import { capture } from "../lib/processes.js";
import { installProtobufSources } from "../toolchain/protobuf.js";
import { buildTargets, nativeBuildFolder, nativeProject } from "./cmake.js";
import { portable } from "./stage.js";
import { gnuTool, type Toolchain } from "./toolchain.js";

export interface SgxSdk {
  folder: string;
  /** As Intel spells them. */
  mode: "SIM" | "HW";
}

const HOST_MODES = { SIM: "simulation", HW: "sgx" } as const satisfies Record<SgxSdk["mode"], SdkMode>;

// What works in a process, and would fail late and seldom in each mode.
const FORBIDDEN = {
  // A CPU faults on these: Intel's manual, volume 3D, "Illegal Instructions".
  HW: /^ *[\da-f]+:\s+(cpuid|syscall|sysenter|int|rdtscp?|rdpmc|sgdt|sidt|sldt|str|in|out)\b/,
  // It would reach the loader's variables. The two words that simulation swaps, and the stack's canary, are the exceptions.
  SIM: /%fs:(?!0x(0|8|28)\b)/,
};

/** Nothing unless SGX_SDK is set. */
export function sgxSdkOfEnvironment(env = process.env): SgxSdk | undefined {
  if (!env["SGX_SDK"]) return undefined;
  const [folder, mode] = [resolve(env["SGX_SDK"]), env["SGX_MODE"] || "HW"];
  if (mode !== "SIM" && mode !== "HW") throw new Error(`SGX_MODE is ${JSON.stringify(mode)}. Use SIM or HW.`);
  if (!existsSync(join(folder, "bin/x64/sgx_edger8r")))
    throw new Error(`SGX_SDK is ${folder}, which has no bin/x64/sgx_edger8r. Name the SDK's folder, or unset it.`);
  return { folder, mode };
}

export const sgxBuildFolder = (mode: SgxSdk["mode"]) => inRepo("build", `sgx-sdk-${mode.toLowerCase()}`);

/** Follows the main build. Gives the files to ship, keyed by their paths in dist/native/. */
export async function buildOnSgxSdk(toolchain: Toolchain, sdk: SgxSdk): Promise<Map<string, Buffer>> {
  const folder = sgxBuildFolder(sdk.mode);
  const sources = await installProtobufSources();
  const { definitions: main } = nativeProject(toolchain);
  const flags = `${main["CMAKE_CXX_FLAGS"]} "-ffile-prefix-map=${sources}=sources" "-ffile-prefix-map=${sdk.folder}=sdk"`;
  const definitions = {
    ...main,
    CMAKE_C_FLAGS: flags,
    CMAKE_CXX_FLAGS: flags,
    SGX_SDK: sdk.folder,
    SGX_MODE: sdk.mode,
    TFAAS_NATIVE_DIR: nativeBuildFolder,
    TFAAS_PROTOBUF_DIR: sources,
  };
  const { loader, enclave } = LEAN_PROGRAMS[HOST_MODES[sdk.mode]];
  await buildTargets(toolchain, { source: inRepo("enclave/sgx-sdk"), folder, definitions }, ["signed", loader]);
  await checkImage(toolchain, join(folder, "bin/enclave.so"), sdk);

  const files = new Map<string, Buffer>([
    [join("bin", loader), await portable(toolchain, join(folder, "bin", loader), true)],
    [join("lib", enclave), readFileSync(join(folder, enclave))],
    [join("licenses/intel-sgx-sdk/License.txt"), readFileSync(join(sdk.folder, "licenses/License.txt"))],
  ]);
  // On hardware, the machine's platform software has the untrusted runtime.
  for (const name of sdk.mode === "SIM" ? ["libsgx_urts_sim.so", "libsgx_uae_service_sim.so"] : [])
    files.set(join("lib", name), readFileSync(join(sdk.folder, "lib64", name)));
  return files;
}

/** The libraries were compiled for a process, so this looks for what would work only in one. */
async function checkImage(toolchain: Toolchain, image: string, { mode }: SgxSdk): Promise<void> {
  const listing = await capture(gnuTool(toolchain, "objdump"), ["-d", "--no-show-raw-insn", image]);
  const offenders = new Set<string>();
  let current = "";
  for (const line of listing.split("\n")) {
    current = /^[\da-f]+ <(.+)>:$/.exec(line)?.[1] ?? current;
    if (FORBIDDEN[mode].test(line)) offenders.add(current);
  }
  // enclave/sgx-sdk/glibc.cc answers every call of this one in its place.
  offenders.delete("mbedtls_aesni_has_support");
  if (offenders.size > 0)
    throw new Error(`with SGX_MODE=${mode}, an enclave may not run an instruction of ${[...offenders].join(", ")}.`);
}
