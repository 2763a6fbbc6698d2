import { TfaasError } from "../errors.js";
import { prepareDataFolder } from "./data-folder.js";
import { launch } from "./launch.js";
import { requireNativePrograms } from "./programs.js";

export interface RealmOptions {
  dataDir: string;
  /** The one provider's or function's id that may be deployed to. Anyone may deploy without it. */
  tenant?: string | undefined;
  /** Further names for the realm's certificates. */
  tlsNames?: readonly string[] | undefined;
}

/** Makes a realm with no council, in a folder that has none, and leaves no host running. */
export async function initRealm({ dataDir, tenant, tlsNames = [] }: RealmOptions): Promise<void> {
  requireNativePrograms();
  const args = [
    ...["--init", "no-council"],
    ...(tenant === undefined ? [] : ["--tenant", tenant]),
    ...tlsNames.flatMap((name) => ["--tls-name", name]),
  ];
  const launched = await launch(prepareDataFolder(dataDir), args, { failure: "No realm was made" });
  if (!launched) {
    throw new TfaasError(
      "UNAVAILABLE",
      `A host is using ${dataDir}, so it has a realm already. Use an empty data folder.`,
    );
  }
  launched.child.ref();
  await launched.ended;
}
