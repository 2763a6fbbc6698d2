import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { reasonOf, TfaasError } from "../../sdk/errors.js";
import type { Bundle } from "../../sdk/functions.js";
import { secretNamesOf } from "../../sdk/protocol/manifests.js";
import { parseSecretsFile } from "../../sdk/secrets-file.js";
import { note } from "../output.js";

/** Where `dev` takes a function's secrets from. */
export class EnvFile {
  readonly #candidates: [string, ...string[]];
  #hasExplained = false;

  constructor(named: string | undefined, handlerPath: string) {
    this.#candidates = named === undefined ? [resolve(".env"), join(dirname(handlerPath), ".env")] : [resolve(named)];
  }

  /** All that decide what it holds. */
  paths(): string[] {
    return this.#candidates.flatMap((path) => (existsSync(path) ? [path, realpathSync(path)] : [path]));
  }

  /** Those that the function's config names. Other tools read the same file, so the rest are none of its business. */
  secretsFor({ manifest }: Bundle): Record<string, string> {
    const names = secretNamesOf(manifest);
    // A Python project's .env may be a folder.
    const path = this.#candidates.find((path) => existsSync(path) && statSync(path).isFile());
    const label = relative(".", path ?? this.#candidates[0]);
    if (names.length === 0) {
      if (path !== undefined && !this.#hasExplained) {
        this.#hasExplained = true;
        note(`The function sees nothing of ${label}. To give it a value, list the name in config.secrets.`);
      }
      return {};
    }
    const found = path === undefined ? {} : parseSecretsFile(read(path, label), label, (name) => names.includes(name));
    const missing = names.filter((name) => !Object.hasOwn(found, name));
    if (missing.length === 0) return found;
    const message = `The config names secrets that ${label} lacks: ${missing.join(", ")}. Add a line such as ${missing[0]}=value.`;
    throw new TfaasError("BAD_INPUT", message);
  }
}

function read(path: string, label: string): Uint8Array {
  try {
    return readFileSync(path);
  } catch (cause) {
    throw new TfaasError("BAD_INPUT", `Cannot read ${label}: ${reasonOf(cause)}. Check its permissions.`, { cause });
  }
}
