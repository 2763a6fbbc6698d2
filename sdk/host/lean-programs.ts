// The lean enclave on Intel's SGX SDK. Only a package that was built with the SDK has it.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { TfaasError } from "../errors.js";

/** In a runtime's bin/ and lib/. host/enclave_command.cc has the other side. */
export const LEAN_PROGRAMS = {
  simulation: { loader: "tfaas-lean-simulation", enclave: "tfaas-lean-simulation.signed.so" },
  sgx: { loader: "tfaas-lean-sgx", enclave: "tfaas-lean-sgx.signed.so" },
} as const;

export type SdkMode = keyof typeof LEAN_PROGRAMS;

// Of a SIGSTRUCT, from volume 3D of Intel's manual.
const SIGSTRUCT_HEADER = Buffer.from("06000000e10000000000010000000000", "hex");
const ENCLAVE_HASH_OFFSET = 960;

const enclaveIn = (runtime: string, mode: SdkMode) => join(runtime, "lib", LEAN_PROGRAMS[mode].enclave);

/** Throws unless this `dist/native`, or a kept copy of one, has the enclave for that mode. */
export function requireLeanEnclave(runtime: string, mode: SdkMode): void {
  if (existsSync(enclaveIn(runtime, mode))) return;
  throw new TfaasError(
    "UNAVAILABLE",
    `The lean engine runs in the mode "${mode}" on Intel's SGX SDK, and this tfaas was built without that. Run ` +
      `"SGX_SDK=/opt/intel/sgxsdk SGX_MODE=${mode === "sgx" ? "HW" : "SIM"} npm run build" in a clone, as ` +
      `docs/lean.md shows, or use --mode emulated.`,
  );
}

/** The MRENCLAVE that sgx_sign computed, and that a CPU checks as it loads the file. `null` if there is no such file. */
export function measureLeanEnclave(runtime: string, mode: SdkMode): string | null {
  const path = enclaveIn(runtime, mode);
  if (!existsSync(path)) return null;
  const image = readFileSync(path);
  const start = image.lastIndexOf(SIGSTRUCT_HEADER);
  if (start < 0) throw new TfaasError("UNAVAILABLE", `${path} is not a signed enclave. Install tfaas again.`);
  return image.toString("hex", start + ENCLAVE_HASH_OFFSET, start + ENCLAVE_HASH_OFFSET + 32);
}
