import { generateKeyLine, parseKeyLine, type ProviderKey } from "../protocol/provider-key.js";
import { createFileOnce, homePath, readIfPresent } from "./files.js";

/** Where the key comes from when the caller passes none: a variable's name or a file's path. */
export function keySource(): string {
  return process.env["TFAAS_KEY"] === undefined ? homePath("provider.key") : "TFAAS_KEY";
}

/** The given key, or else `TFAAS_KEY`, or else the one in `TFAAS_HOME`, which is made on first use. */
export async function loadProviderKey(line?: string): Promise<ProviderKey> {
  if (line !== undefined) return parseKeyLine(line, "The key option");
  const source = keySource();
  return parseKeyLine(process.env["TFAAS_KEY"] ?? (await readOrCreate(source)), source);
}

/** The id of the provider whose key is here, if one is. */
export async function findProviderId(): Promise<string | undefined> {
  const line = process.env["TFAAS_KEY"] ?? readIfPresent(keySource()) ?? "";
  // A caller who has a token needs no key, so a damaged one is no obstacle.
  return (await parseKeyLine(line, keySource()).catch(() => undefined))?.provider;
}

async function readOrCreate(path: string): Promise<string> {
  if (readIfPresent(path) === undefined) createFileOnce(path, `${await generateKeyLine()}\n`);
  // Read back, as another process may have made its key first.
  return readIfPresent(path) ?? "";
}
