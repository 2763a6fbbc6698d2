import { closest, distance } from "fastest-levenshtein";
import { TfaasError } from "../sdk/errors.js";
import type { Client } from "../sdk/index.js";

// The enclave's words to an owner, whichever request it was.
const NO_SUCH_FUNCTION = /^You have no function named "([a-z0-9-]+)"/;

/** If the failure is that of a mistyped function's name, adds the nearest one. */
export async function withNearestName(error: unknown, client: Pick<Client, "list">): Promise<unknown> {
  if (!(error instanceof TfaasError) || error.code !== "NOT_FOUND") return error;
  const typed = NO_SUCH_FUNCTION.exec(error.message)?.[1];
  if (typed === undefined) return error;
  // The failure to report is the first one.
  const names = (await client.list().catch(() => [])).map(({ name }) => name);
  const guess = nearest(typed, names);
  return guess === undefined ? error : new TfaasError(error.code, `${error.message}\n(Did you mean ${guess}?)`, error);
}

function nearest(typed: string, names: string[]): string | undefined {
  if (names.length === 0) return undefined;
  const name = closest(typed, names);
  // Two letters that have changed places are two edits.
  const maxEdits = typed.length < 4 ? 1 : Math.max(2, Math.floor(typed.length / 4));
  if (distance(typed, name) <= maxEdits) return name;
  return typed.length < 3 ? undefined : names.find((each) => each.includes(typed));
}
