import { existsSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../shared/package-root.js";
import { TfaasError } from "../errors.js";

/** The path of a native program. Throws where it cannot run, or was not built. */
export function nativeProgram(name: "tfaas-host" | "tfaas-enclave" | "tfaas-lean-enclave"): string {
  if (process.platform !== "linux" || process.arch !== "x64") {
    throw new TfaasError(
      "UNAVAILABLE",
      `A tfaas host runs only on Linux x64, and this is ${process.platform} ${process.arch}. ` +
        `Start one on such a machine or in a container, and name it with --host or TFAAS_HOST.`,
    );
  }
  const path = join(packageRoot, "dist", "native", "bin", name);
  if (existsSync(path)) return path;
  throw new TfaasError(
    "UNAVAILABLE",
    `This copy of tfaas has no native programs: ${path} is missing. ` +
      `Install the package again, or run "npm run build" in a clone.`,
  );
}

/** Comes before a data folder is made, so that a machine that cannot run a host is left as it was. */
export function requireNativePrograms(): void {
  nativeProgram("tfaas-host");
  nativeProgram("tfaas-enclave");
}
