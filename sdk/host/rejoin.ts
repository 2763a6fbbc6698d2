// Brings a node that another node's upgrade has left behind into the new epoch, and keeps the rest of its data folder.
import { randomBytes } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Address } from "../channel/address.js";
import { TfaasError } from "../errors.js";
import { prepareDataFolder } from "./data-folder.js";
import { flush } from "./durable.js";
import type { RealmOptions } from "./init.js";
import { joinRealm } from "./join.js";
import { choosePlacement } from "./mode.js";
import { copyStoreUrl, realmOnStore } from "./store.js";

const STATE_FILES = ["realm.sealed", "store.location", "kept-runtime", "mode.json"];
const PLATFORM_KEY = "emulated-platform.key";

/** Whether a host did not start for that reason. The words are those of host/store/store.h. */
export function isLeftBehind(failure: unknown): boolean {
  return failure instanceof TfaasError && failure.message.includes("another node has upgraded the realm");
}

/** The old secret stays until the join has succeeded, as it is only the store that says it is out of date. */
export async function rejoinRealm(peer: Address, options: Omit<RealmOptions, "tlsNames">): Promise<void> {
  const { dataDir } = options;
  const draft = join(dataDir, "rejoining");
  rmSync(draft, { recursive: true, force: true });
  try {
    prepareDataFolder(draft);
    if (existsSync(join(dataDir, PLATFORM_KEY))) copyFileSync(join(dataDir, PLATFORM_KEY), join(draft, PLATFORM_KEY));
    copyStoreUrl(dataDir, draft);
    // The draft is a new folder, and would otherwise get the defaults.
    const { mode, engine } = choosePlacement(dataDir, options);
    await joinRealm(peer, { ...options, mode, engine, dataDir: draft });
    if (realmOnStore(draft) !== realmOnStore(dataDir)) {
      throw new TfaasError("BAD_INPUT", `--join leads to another realm than that of ${dataDir}. Check its address.`);
    }
    adoptState(draft, dataDir);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** As a move ends. The next host removes whichever state the link does not name. */
function adoptState(from: string, dataDir: string): void {
  const name = `state-${randomBytes(16).toString("hex")}`;
  mkdirSync(join(dataDir, name), { mode: 0o700 });
  for (const file of STATE_FILES)
    if (existsSync(join(from, file))) renameSync(join(from, file), join(dataDir, name, file));
  flush(join(dataDir, name));
  symlinkSync(name, join(from, "state"));
  renameSync(join(from, "state"), join(dataDir, "state"));
  flush(dataDir);
}
