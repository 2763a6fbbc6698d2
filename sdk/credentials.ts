import type { Credentials } from "./client.js";
import { findProviderId, loadProviderKey } from "./home/key-file.js";
import { parseToken } from "./protocol/token.js";

/** The token in `TFAAS_TOKEN`, if that is set. */
export function tokenFromEnvironment(): string | undefined {
  const text = process.env["TFAAS_TOKEN"];
  return text === undefined ? undefined : parseToken(text, "TFAAS_TOKEN");
}

/** With a token, a client proves no key but one that it is given, and none is made. */
export async function loadCredentials(keyLine: string | undefined, text: string | undefined): Promise<Credentials> {
  const token = text === undefined ? undefined : parseToken(text, "The token option");
  if (token !== undefined && keyLine === undefined) return { token, provider: await findProviderId() };
  const key = await loadProviderKey(keyLine);
  return { token, key, provider: key.provider };
}
