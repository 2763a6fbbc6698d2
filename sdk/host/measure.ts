// What this package's enclave measures as on this machine.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { TfaasError } from "../errors.js";
import { ENCLAVE_SIZES, type EnclaveSize } from "./enclave-sizes.js";
import { measureEnclave } from "./gramine-folder.js";
import { GLIBC_FILES } from "./gramine-manifest.js";
import { findGramine, GRAMINE_VERSION } from "./gramine.js";
import { measureLeanEnclave } from "./lean-programs.js";
import { nativeProgram } from "./programs.js";
import { installedRuntime } from "./state.js";

export interface HardwareMeasurements {
  /** Two packages of one version measure differently. `build` is a hash of the files of Gramine's that count. */
  gramine: { version: string; build: string };
  sizes: (EnclaveSize & { mrenclave: string })[];
}

export interface LeanMeasurements {
  emulated: string;
  /** MRENCLAVE. Each is `null` unless the package was built on Intel's SDK, for that mode. */
  simulation: string | null;
  sgx: string | null;
}

/** Each is `null` where it cannot be taken: with no native programs, or with no Gramine. */
export interface Measurements {
  emulated: string | null;
  lean: LeanMeasurements | null;
  hardware: HardwareMeasurements | null;
}

export function measureEmulated(): string {
  return hashOf([nativeProgram("tfaas-enclave")]);
}

export function measureLean(): LeanMeasurements {
  return {
    emulated: hashOf([nativeProgram("tfaas-lean-enclave")]),
    simulation: measureLeanEnclave(installedRuntime(), "simulation"),
    sgx: measureLeanEnclave(installedRuntime(), "sgx"),
  };
}

/** Throws, with what to install, unless Gramine is here. It needs no hardware, and takes some seconds. */
export async function measureHardware(): Promise<HardwareMeasurements> {
  const gramine = { version: GRAMINE_VERSION, build: hashOf(measuredGramineFiles()) };
  const sizes = ENCLAVE_SIZES.map(async (size) => ({ ...size, mrenclave: await measureEnclave(size) }));
  return { gramine, sizes: await Promise.all(sizes) };
}

/** Gramine's part of a hardware enclave. */
export function measuredGramineFiles(): string[] {
  const { libos, glibc } = findGramine("sgx");
  const files = [join(dirname(libos), "sgx", "libpal.so"), libos, ...GLIBC_FILES.map((name) => join(glibc, name))];
  const missing = files.find((file) => !existsSync(file));
  if (missing !== undefined) throw new TfaasError("UNAVAILABLE", `${missing} is missing. Install Gramine again.`);
  return files;
}

/** Why a client of this release would refuse a host that measures as `local`, and what to do. Nothing if it would not. */
export function differenceFromShipped(local: Measurements, shipped: Measurements): string | undefined {
  const nameIt = "name this machine's with --measurement";
  if (local.emulated !== null && local.emulated !== shipped.emulated) {
    return "The enclave is not the one that this release shipped. Install tfaas again.";
  }
  if (local.lean && !isDeepStrictEqual(local.lean, shipped.lean)) {
    return "The lean enclave is not the one that this release shipped. Install tfaas again.";
  }
  if (local.hardware === null) return undefined;
  if (shipped.hardware === null) {
    return `This release was built without Gramine, so it ships no MRENCLAVE. Build it again here, or have clients ${nameIt}.`;
  }
  const [here, there] = [local.hardware, shipped.hardware];
  if (here.sizes.every(({ mrenclave }, index) => mrenclave === there.sizes[index]?.mrenclave)) return undefined;
  if (here.gramine.build !== there.gramine.build) {
    return (
      `This machine's Gramine is not the build of ${there.gramine.version} that this release was measured with, so ` +
      `each MRENCLAVE differs. Install that package of Gramine, or have clients ${nameIt}.`
    );
  }
  return "MRENCLAVE differs from the shipped one: a library in dist/native has changed, or Gramine's signing tool has. Install both again.";
}

function hashOf(files: string[]): string {
  return files.reduce((hash, file) => hash.update(readFileSync(file)), createHash("sha256")).digest("hex");
}
