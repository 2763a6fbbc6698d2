import { existsSync } from "node:fs";
import { TfaasError } from "../errors.js";
import { prepareDataFolder } from "./data-folder.js";
import { launch } from "./launch.js";
import { modeOfEnvironment, requireMachineFor, SGX_DEVICE, type Mode, type ModeOptions } from "./mode.js";
import { requireNativePrograms } from "./programs.js";

export interface RealmOptions extends ModeOptions {
  dataDir: string;
  /** The one provider's or function's id that may be deployed to. Anyone may deploy without it. */
  tenant?: string | undefined;
  /** Further names for the realm's certificates. */
  tlsNames?: readonly string[] | undefined;
}

/** Makes a realm with no council, in a folder that has none, and leaves no host running. */
export async function initRealm(options: RealmOptions): Promise<{ mode: Mode }> {
  const { dataDir, tenant, tlsNames = [], memoryMb } = options;
  // A realm can never move to hardware later.
  const mode = options.mode ?? modeOfEnvironment() ?? (existsSync(SGX_DEVICE) ? "sgx" : "emulated");
  requireNativePrograms();
  requireMachineFor(mode);
  const args = [
    ...["--init", "no-council"],
    ...(tenant === undefined ? [] : ["--tenant", tenant]),
    ...tlsNames.flatMap((name) => ["--tls-name", name]),
  ];
  const launched = await launch(prepareDataFolder(dataDir), args, { mode, memoryMb, failure: "No realm was made" });
  if (!launched) {
    throw new TfaasError(
      "UNAVAILABLE",
      `A host is using ${dataDir}, so it has a realm already. Use an empty data folder.`,
    );
  }
  launched.child.ref();
  await launched.ended;
  return { mode };
}
