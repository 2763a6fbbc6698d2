// A pin fixes a callee's code, but not what that one calls in turn. So `attest` follows the pins.
import { TfaasError, type Client, type FunctionDescription } from "../sdk/index.js";

/** Each function that a chain of pins leads to, nearest first, if this client may see it and that version is deployed. */
export async function pinnedDownstream(client: Client, first: FunctionDescription): Promise<FunctionDescription[]> {
  const reached = [first];
  const tried = new Set<string>();
  for (const { manifest } of reached) {
    for (const { id, hash } of manifest.calls) {
      if (!hash || tried.has(`${id}@${hash}`)) continue;
      tried.add(`${id}@${hash}`);
      const callee = await client.describe(id).catch(unlessHidden);
      if (callee?.hash === hash) reached.push(callee);
    }
  }
  return reached.slice(1);
}

function unlessHidden(error: unknown): undefined {
  if (error instanceof TfaasError && (error.code === "UNAUTHORIZED" || error.code === "NOT_FOUND")) return undefined;
  throw error;
}
