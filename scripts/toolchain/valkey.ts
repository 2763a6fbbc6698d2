import { join } from "node:path";
import { installToolchain } from "./conda.js";

export type StoreServer = "valkey" | "redis";

/** Installs Valkey or Redis, once, and gives the path of its server. */
export async function installStoreServer(name: StoreServer): Promise<string> {
  return join(await installToolchain(name), "bin", `${name}-server`);
}
