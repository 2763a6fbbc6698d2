import { existsSync, rmSync } from "node:fs";
import { TfaasError } from "../errors.js";
import { prepareDataFolder } from "./data-folder.js";
import { engineOfEnvironment } from "./engine.js";
import { launch, type LaunchOptions } from "./launch.js";
import { modeOfEnvironment, requireMachineFor, SGX_DEVICE, type Mode, type ModeOptions } from "./mode.js";
import { requireNativePrograms } from "./programs.js";
import { hasRealm, installedRuntime, keepRuntime, keptRuntime } from "./state.js";
import { withStore, type StoreOptions } from "./store.js";
import { termsArguments, type RealmTerms } from "./terms.js";

export interface RealmOptions extends ModeOptions, StoreOptions, RealmTerms {
  dataDir: string;
  /** Further names for the realm's certificates. */
  tlsNames?: readonly string[] | undefined;
}

/** Makes a realm in a folder that has none, and leaves no host running. */
export async function initRealm(options: RealmOptions): Promise<{ mode: Mode }> {
  const mode = modeOfNewRealm(options);
  const names = (options.tlsNames ?? []).flatMap((name) => ["--tls-name", name]);
  await fillFolder(["--init", "new", ...names], { ...options, mode }, { failure: "No realm was made" });
  return { mode };
}

/** Throws if this machine cannot run it. */
export function modeOfNewRealm(options: ModeOptions): Mode {
  // A realm can never move to hardware later.
  const mode = options.mode ?? modeOfEnvironment() ?? (existsSync(SGX_DEVICE) ? "sgx" : "emulated");
  requireNativePrograms();
  requireMachineFor(mode, options.engine ?? engineOfEnvironment());
  return mode;
}

/** Runs a host that only gives the folder its realm. */
export async function fillFolder(args: string[], options: RealmOptions, how: LaunchOptions): Promise<void> {
  const { mode, engine, memoryMb, pccs, council } = options;
  const dataDir = prepareDataFolder(options.dataDir);
  const isBoundToRuntime = mode === "sgx" || mode === "simulation" || Boolean(council?.keys.length);
  if (isBoundToRuntime && !hasRealm(dataDir)) keepRuntime(dataDir, installedRuntime());
  const start = () => launch(dataDir, [...args, ...termsArguments(options)], { mode, engine, memoryMb, pccs, ...how });
  // The host refuses a folder that has a realm.
  const launched = await withStore(dataDir, hasRealm(dataDir) ? undefined : options.store, start).catch(
    (error: unknown) => {
      if (!hasRealm(dataDir)) rmSync(keptRuntime(dataDir), { recursive: true, force: true });
      throw error;
    },
  );
  if (!launched) {
    throw new TfaasError(
      "UNAVAILABLE",
      `A host is using ${options.dataDir}, so it has a realm already. Use an empty data folder.`,
    );
  }
  launched.child.ref();
  await launched.ended;
}
