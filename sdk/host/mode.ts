// How a data folder's enclave runs. The folder remembers, in `mode.json`.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { TfaasError } from "../errors.js";
import { readVersioned, replaceFile } from "../home/files.js";
import { fetcherArguments } from "./collateral/options.js";
import { enclaveSizeFor, type EnclaveSize } from "./enclave-sizes.js";
import { engineOfEnvironment, type Engine } from "./engine.js";
import { prepareGramineFolder } from "./gramine-folder.js";
import { findGramine } from "./gramine.js";
import { requireLeanEnclave } from "./lean-programs.js";
import { hasRealm, installedRuntime, runtimeOf, stateFolder } from "./state.js";

// Only a lean folder has version 2, so that no older release starts V8 on one.
const FORMAT_VERSIONS = { v8: 1, lean: 2 };
export const MODES = ["emulated", "gramine", "simulation", "sgx"] as const;

export const SGX_DEVICE = "/dev/sgx_enclave";

export type Mode = (typeof MODES)[number];

export interface ModeOptions {
  /** By default the folder's own; for a new folder `TFAAS_MODE`, or else "emulated". */
  mode?: Mode | undefined;
  /** By default the folder's own; for a new folder `TFAAS_ENGINE`, or else "v8". */
  engine?: Engine | undefined;
  /** The enclave's budget. By default half of the machine's memory, or under Gramine all of the enclave's size. */
  memoryMb?: number | undefined;
  /** Where to fetch collateral. By default Intel's service on hardware, and otherwise nowhere. */
  pccs?: string | undefined;
  /** Whether the enclave will attest to anyone, and so needs collateral. */
  attests?: boolean;
}

export type Placement =
  | { engine: "v8"; mode: "emulated" }
  | { engine: "lean"; mode: Exclude<Mode, "gramine"> }
  | { engine: "v8"; mode: "gramine" | "sgx"; size: EnclaveSize };

export function parseMode(text: string): Mode {
  const mode = MODES.find((mode) => mode === text);
  if (mode) return mode;
  throw new TfaasError("BAD_INPUT", `There is no mode ${JSON.stringify(text)}. Use one of: ${MODES.join(", ")}.`);
}

/** The mode that `TFAAS_MODE` names for new data folders, if it does. */
export function modeOfEnvironment(): Mode | undefined {
  const text = process.env["TFAAS_MODE"];
  return text ? parseMode(text) : undefined;
}

/** Where an enclave for this folder would run. Throws if its realm could not be opened there. */
export function choosePlacement(dataDir: string, options: ModeOptions): Placement {
  const saved = hasRealm(dataDir) ? readPlacement(dataDir) : undefined;
  const mode = options.mode ?? saved?.mode ?? modeOfEnvironment() ?? "emulated";
  if (saved && (saved.mode === "sgx") !== (mode === "sgx")) {
    throw new TfaasError(
      "BAD_INPUT",
      `The realm in ${dataDir} was made in the mode "${saved.mode}", and a realm never moves between hardware and ` +
        `emulation. Use --mode ${saved.mode}, or run "tfaas host init --mode ${mode}" in an empty data folder.`,
    );
  }
  const engine = options.engine ?? saved?.engine ?? engineOfEnvironment() ?? "v8";
  if (saved && saved.engine !== engine) {
    throw new TfaasError(
      "BAD_INPUT",
      `The realm in ${dataDir} was made on the engine "${saved.engine}", and the two engines never share a realm. ` +
        `Use --engine ${saved.engine}, or an empty data folder.`,
    );
  }
  if (saved && (saved.mode === "simulation") !== (mode === "simulation")) {
    throw new TfaasError(
      "BAD_INPUT",
      `The realm in ${dataDir} was made in the mode "${saved.mode}", which has other sealing keys than "${mode}". ` +
        `Use --mode ${saved.mode}, or an empty data folder.`,
    );
  }
  if (engine === "lean" && mode !== "gramine") return { engine, mode };
  if (engine === "lean" || mode === "simulation") throw noSuchMode(engine, mode);
  if (mode === "emulated") return { engine, mode };
  const size = enclaveSizeFor(options.memoryMb);
  if (saved?.mode !== "sgx" || saved.engine !== "v8") return { engine, mode, size };
  if (size.memoryMb <= saved.size.memoryMb) return saved;
  throw new TfaasError(
    "BAD_INPUT",
    `The realm in ${dataDir} is sealed to the enclave of ${saved.size.memoryMb} MiB, and a larger one has another ` +
      `measurement. Use a smaller --memory-mb, or move the realm with "tfaas host upgrade".`,
  );
}

function noSuchMode(engine: Engine, mode: Mode): TfaasError {
  const nextStep = `Use --mode emulated, or --engine ${engine === "lean" ? "v8" : "lean"}.`;
  return new TfaasError("BAD_INPUT", `The ${engine} engine has no mode "${mode}". ${nextStep}`);
}

/** Throws unless this machine, and the runtime that this folder would use, have what the mode needs. */
export function requireMachineFor(mode: Mode, engine: Engine = "v8", dataDir?: string): void {
  if (mode === (engine === "lean" ? "gramine" : "simulation")) throw noSuchMode(engine, mode);
  if (mode === "sgx" && !existsSync(SGX_DEVICE)) {
    throw new TfaasError(
      "UNAVAILABLE",
      `This machine offers no SGX: ${SGX_DEVICE} is missing. "tfaas doctor" says what it lacks. ` +
        `The modes "emulated" and "gramine" need no hardware, and hide nothing from the operator.`,
    );
  }
  if (mode === "emulated") return;
  if (mode === "gramine" || (mode === "sgx" && engine === "v8")) findGramine(mode);
  else requireLeanEnclave(dataDir === undefined ? installedRuntime() : runtimeOf(stateFolder(dataDir)), mode);
}

/** Prepares the folder for its mode, and gives the arguments that tell `tfaas-host`. */
export async function modeArguments(dataDir: string, options: ModeOptions): Promise<string[]> {
  const placement = choosePlacement(dataDir, options);
  requireMachineFor(placement.mode, placement.engine, dataDir);
  const memoryMb = options.memoryMb ?? sizeMbOf(placement);
  const args = memoryMb === undefined ? [] : ["--memory-mb", String(memoryMb)];
  if (placement.engine !== "v8") args.push("--engine", placement.engine, "--mode", placement.mode);
  if ("size" in placement) {
    const { mode, size } = placement;
    const runtime = runtimeOf(stateFolder(dataDir));
    const folder = await prepareGramineFolder(join(dataDir, "gramine"), { mode, size, dataDir }, runtime);
    args.push("--mode", mode, "--gramine", findGramine(mode).launcher, "--gramine-dir", folder);
  }
  if (options.attests) args.push(...fetcherArguments(dataDir, placement.mode, options.pccs));
  savePlacement(dataDir, placement);
  return args;
}

/** Gives a new state the current one's mode, and its size unless there is a new budget. Gives Gramine's folder, if any. */
export async function placeState(dataDir: string, state: string, memoryMb?: number): Promise<string | undefined> {
  const current = readPlacement(dataDir);
  const isResized = "size" in current && memoryMb !== undefined;
  const placement = isResized ? { ...current, size: enclaveSizeFor(memoryMb) } : current;
  writePlacement(state, placement);
  if (!("size" in placement)) return undefined;
  return prepareGramineFolder(join(dataDir, "gramine"), { ...placement, dataDir }, runtimeOf(state));
}

const sizeMbOf = (placement: Placement) => ("size" in placement ? placement.size.memoryMb : undefined);

function readPlacement(dataDir: string): Placement {
  const path = join(stateFolder(dataDir), "mode.json");
  if (!existsSync(path)) return { engine: "v8", mode: "emulated" };
  const lean = readVersioned(path, FORMAT_VERSIONS.lean);
  const leanMode = lean?.["engine"] === "lean" ? MODES.find((mode) => mode === lean["mode"]) : undefined;
  if (leanMode && leanMode !== "gramine") return { engine: "lean", mode: leanMode };
  const { mode, sizeMb } = readVersioned(path, FORMAT_VERSIONS.v8) ?? {};
  if (mode === "emulated") return { engine: "v8", mode };
  if ((mode === "gramine" || mode === "sgx") && typeof sizeMb === "number")
    return { engine: "v8", mode, size: enclaveSizeFor(sizeMb) };
  throw new TfaasError("BAD_INPUT", `${path} is damaged, or from a newer tfaas. Restore it from a copy, or upgrade.`);
}

function savePlacement(dataDir: string, placement: Placement): void {
  // A host must start on a full disk too.
  if (hasRealm(dataDir) && JSON.stringify(readPlacement(dataDir)) === JSON.stringify(placement)) return;
  writePlacement(stateFolder(dataDir), placement);
}

function writePlacement(state: string, placement: Placement): void {
  const sizeMb = sizeMbOf(placement);
  const { engine, mode } = placement;
  const text = JSON.stringify({ version: FORMAT_VERSIONS[engine], engine, mode, sizeMb });
  replaceFile(join(state, "mode.json"), text, "Run this as the host's user, with room on the disk.");
}
