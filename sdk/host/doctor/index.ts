// What a machine lacks for each mode. It changes nothing, and contacts nothing.
import { readCache } from "../collateral/cache.js";
import { MODES, SGX_DEVICE, type Mode } from "../mode.js";
import { checkAesm, checkCollateral, checkPccs, checkQuoteProvider, daysLeftOn } from "./attestation.js";
import { Machine, type Finding } from "./finding.js";
import * as hardware from "./hardware.js";
import { checkGramine, checkMeasurement, checkNode, checkPrograms } from "./software.js";

export interface Check extends Finding {
  name: string;
  /** The modes that it bears on. */
  modes: readonly Mode[];
}

export interface Diagnosis {
  /** For each mode, the names of the checks that rule it out. */
  modes: Record<string, { ready: boolean; missing: string[] }>;
  checks: Check[];
  collateral: { expiresAt: Date; daysLeft: number } | null;
}

// Simulation needs nothing of the machine, but a build with Intel's SDK.
const DIAGNOSED = MODES.filter((mode) => mode !== "simulation");

export async function diagnose(dataDir: string, machine = new Machine()): Promise<Diagnosis> {
  const cached = readCache(dataDir);
  const checks = [
    ...forModes(DIAGNOSED, { Node: checkNode(machine), "native programs": checkPrograms() }),
    ...forModes(["gramine"], { "gramine-direct": checkGramine("gramine") }),
    ...forModes(["sgx"], {
      SGX: hardware.checkSgx(machine),
      FLC: hardware.checkLaunchControl(machine),
      "SGX2 (EDMM)": hardware.checkEdmm(machine),
      kernel: hardware.checkKernel(machine),
      [SGX_DEVICE]: hardware.checkEnclaveDevice(machine),
      "/dev/sgx_provision": hardware.checkProvisionDevice(machine),
      "gramine-sgx": checkGramine("sgx"),
      AESM: checkAesm(machine),
      "quote provider": checkQuoteProvider(machine),
      PCCS: checkPccs(machine),
      measurement: await checkMeasurement(),
      collateral: checkCollateral(cached),
    }),
  ];
  const readinessFor = (mode: Mode) => {
    const lacking = checks.filter(({ status, modes }) => status === "missing" && modes.includes(mode));
    return { ready: lacking.length === 0, missing: lacking.map(({ name }) => name) };
  };
  return {
    modes: Object.fromEntries(DIAGNOSED.map((mode) => [mode, readinessFor(mode)])),
    checks,
    collateral: cached ? { expiresAt: cached.expiresAt, daysLeft: daysLeftOn(cached) } : null,
  };
}

function forModes(modes: readonly Mode[], findings: Record<string, Finding>): Check[] {
  return Object.entries(findings).map(([name, finding]) => ({ name, modes, ...finding }));
}
