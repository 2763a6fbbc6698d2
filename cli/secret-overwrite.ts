import type { Client, ListedSecret, OverwriteOptions } from "../sdk/index.js";
import { confirmLoss } from "./confirm.js";

/** Asks before any of the secrets that `isAtRisk` picks is replaced. The enclave refuses what nobody agreed to. */
export async function consentToOverwrite(
  client: Client,
  { yes }: { yes?: boolean },
  isAtRisk: (secret: ListedSecret) => boolean,
): Promise<OverwriteOptions> {
  if (yes) return { overwrite: true };
  const secrets = (await client.secrets.list()).filter(isAtRisk);
  if (secrets.length === 0) return {};
  const names = secrets.map(({ name, generated }) => (generated ? `${name} (generated in the enclave)` : name));
  await confirmLoss(`This replaces ${names.join(" and ")} on ${client.host}. Nothing can bring an old value back.`);
  return { overwrite: true };
}
