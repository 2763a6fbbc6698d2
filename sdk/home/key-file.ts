import { generateKeyLine, parseKeyLine, type ProviderKey } from "../protocol/provider-key.js";
import { createFileOnce, homePath, readIfPresent } from "./files.js";

// Importing a key takes as long as a handshake, and a process mostly has one.
let last: { line: string; key: ProviderKey } | undefined;

/** Where the key comes from when the caller passes none: a variable's name or a file's path. */
export function keySource(): string {
  return process.env["TFAAS_KEY"] === undefined ? homePath("provider.key") : "TFAAS_KEY";
}

/** The given key, or else `TFAAS_KEY`, or else the one in `TFAAS_HOME`, which is made on first use. */
export async function loadProviderKey(line?: string): Promise<ProviderKey> {
  if (line !== undefined) return parseOrRecall(line, "The key option");
  const source = keySource();
  return parseOrRecall(process.env["TFAAS_KEY"] ?? readIfPresent(source) ?? (await createKeyFile(source)), source);
}

/** The id of the provider whose key is here, if one is. */
export async function findProviderId(): Promise<string | undefined> {
  const line = process.env["TFAAS_KEY"] ?? readIfPresent(keySource()) ?? "";
  // A caller who has a token needs no key, so a damaged one is no obstacle.
  return (await parseOrRecall(line, keySource()).catch(() => undefined))?.provider;
}

async function parseOrRecall(line: string, origin: string): Promise<ProviderKey> {
  if (last?.line !== line) last = { line, key: await parseKeyLine(line, origin) };
  return last.key;
}

async function createKeyFile(path: string): Promise<string> {
  createFileOnce(path, `${await generateKeyLine()}\n`);
  // Read back, as another process may have made its key first.
  return readIfPresent(path) ?? "";
}
