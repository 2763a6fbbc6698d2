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
import { hasRealm, runtimeOf, stateFolder } from "./state.js";

// Version 2 adds the engine. Only a lean folder has it, so that no older release starts V8 on one.
const FORMAT_VERSIONS = { v8: 1, lean: 2 };
export const MODES = ["emulated", "gramine", "sgx"] as const;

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
  { engine: Engine; mode: "emulated" } | { engine: "v8"; mode: "gramine" | "sgx"; size: EnclaveSize };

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
  if (mode === "emulated") return { engine, mode };
  if (engine === "lean") {
    throw new TfaasError("BAD_INPUT", `The lean engine has no mode "${mode}". Use --mode emulated, or --engine v8.`);
  }
  const size = enclaveSizeFor(options.memoryMb);
  if (saved?.mode !== "sgx") return { engine, mode, size };
  if (size.memoryMb <= saved.size.memoryMb) return saved;
  throw new TfaasError(
    "BAD_INPUT",
    `The realm in ${dataDir} is sealed to the enclave of ${saved.size.memoryMb} MiB, and a larger one has another ` +
      `measurement. Use a smaller --memory-mb, or move the realm with "tfaas host upgrade".`,
  );
}

/** Throws unless this machine has what the mode needs. */
export function requireMachineFor(mode: Mode): void {
  if (mode === "sgx" && !existsSync(SGX_DEVICE)) {
    throw new TfaasError(
      "UNAVAILABLE",
      `This machine offers no SGX: ${SGX_DEVICE} is missing. "tfaas doctor" says what it lacks. ` +
        `The modes "emulated" and "gramine" need no hardware, and hide nothing from the operator.`,
    );
  }
  if (mode !== "emulated") findGramine(mode);
}

/** Prepares the folder for its mode, and gives the arguments that tell `tfaas-host`. */
export async function modeArguments(dataDir: string, options: ModeOptions): Promise<string[]> {
  const placement = choosePlacement(dataDir, options);
  requireMachineFor(placement.mode);
  const memoryMb = options.memoryMb ?? (placement.mode === "emulated" ? undefined : placement.size.memoryMb);
  const args = memoryMb === undefined ? [] : ["--memory-mb", String(memoryMb)];
  if (placement.engine !== "v8") args.push("--engine", placement.engine);
  if (placement.mode !== "emulated") {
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
  const isResized = current.mode !== "emulated" && memoryMb !== undefined;
  const placement = isResized ? { ...current, size: enclaveSizeFor(memoryMb) } : current;
  writePlacement(state, placement);
  if (placement.mode === "emulated") return undefined;
  return prepareGramineFolder(join(dataDir, "gramine"), { ...placement, dataDir }, runtimeOf(state));
}

function readPlacement(dataDir: string): Placement {
  const path = join(stateFolder(dataDir), "mode.json");
  if (!existsSync(path)) return { engine: "v8", mode: "emulated" };
  const lean = readVersioned(path, FORMAT_VERSIONS.lean);
  if (lean?.["engine"] === "lean" && lean["mode"] === "emulated") return { engine: "lean", mode: "emulated" };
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
  const sizeMb = placement.mode === "emulated" ? undefined : placement.size.memoryMb;
  const { engine, mode } = placement;
  replaceFile(join(state, "mode.json"), JSON.stringify({ version: FORMAT_VERSIONS[engine], engine, mode, sizeMb }));
}
