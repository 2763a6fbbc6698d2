// tfaas itself, and what it runs on.
import { spawnSync } from "node:child_process";
import { shipped } from "../../../generated/release.js";
import { findGramine, GRAMINE_VERSION, type GramineMode } from "../gramine.js";
import { differenceFromShipped, measureEmulated, measureHardware, measureLean } from "../measure.js";
import { nativeProgram } from "../programs.js";
import { findingOf, missing, ok, warning, type Finding, type Machine } from "./finding.js";

export function checkNode({ nodeVersion }: Machine): Finding {
  return parseInt(nodeVersion) >= 20 ? ok(nodeVersion) : missing(nodeVersion, "Install Node 20 or later.");
}

export function checkPrograms(): Finding {
  try {
    for (const name of ["tfaas-host", "tfaas-enclave", "tfaas-lean-enclave"] as const) {
      // The loader then finds the libraries, and stops before the program's own code.
      const env = { LD_TRACE_LOADED_OBJECTS: "1" };
      const { error, status, stdout, stderr } = spawnSync(nativeProgram(name), {
        env,
        encoding: "utf8",
        timeout: 10_000,
      });
      const cause =
        error?.message ?? /^.*not found.*$/m.exec(stderr + stdout)?.[0] ?? (status === 0 ? undefined : stderr);
      if (cause === undefined) continue;
      return missing(
        `${name} cannot be loaded: ${cause.trim()}`,
        "Use a system with glibc 2.28 or later, and install tfaas again.",
      );
    }
    return ok("the host and the enclave load");
  } catch (error) {
    return findingOf(error);
  }
}

export function checkGramine(mode: GramineMode): Finding {
  try {
    return ok(`${GRAMINE_VERSION}, at ${findGramine(mode).launcher}`);
  } catch (error) {
    return findingOf(error);
  }
}

export async function checkMeasurement(): Promise<Finding> {
  try {
    const [emulated, lean] = [measureEmulated(), measureLean()];
    // Without Gramine, a changed enclave is still worth knowing of.
    const difference =
      differenceFromShipped({ emulated, lean, hardware: null }, shipped) ??
      differenceFromShipped({ emulated, lean, hardware: await measureHardware() }, shipped);
    return difference === undefined ? ok("as this release shipped it") : warning("not as shipped", difference);
  } catch (error) {
    return findingOf(error, "unknown");
  }
}
