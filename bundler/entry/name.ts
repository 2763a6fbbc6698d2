// What a function is called.
import { parse } from "node:path";
import { TfaasError } from "../../sdk/errors.js";
import { escapeControls, fail } from "../problem.js";
import type { Project } from "../source/project.js";

const MAX_NAME_LENGTH = 63;

export const NAME_RULE = `1 to ${MAX_NAME_LENGTH} lower-case letters, digits and "-", not starting with "-"`;

export function isValidName(name: string): boolean {
  return /^[a-z0-9][a-z0-9-]*$/.test(name) && name.length <= MAX_NAME_LENGTH;
}

export function chooseName(
  option: string | undefined,
  configured: string | undefined,
  file: string,
  project: Project,
): string {
  return option === undefined ? (configured ?? defaultName(file, project)) : checkNameOption(option);
}

export function checkNameOption(name: string): string {
  if (isValidName(name)) return name;
  const example = toName(name) || "my-function";
  const message = `"${name}" cannot be a function's name. Use ${NAME_RULE}, such as "${example}".`;
  throw new TfaasError("BAD_INPUT", escapeControls(message));
}

function defaultName(file: string, project: Project): string {
  const { name: stem, base } = parse(file);
  // Never the folder's name, which would make the hash depend on where the project lies.
  const basis = stem === "index" ? project.scopeOf(project.root)?.json.name : stem;
  const name = typeof basis === "string" ? toName(basis.replace(/^@[^/]*\//, "")) : "";
  if (name !== "") return name;
  const source = stem === "index" ? `a "name" in package.json` : "the file's name";
  fail(`cannot take the function's name from ${source}`, `Pass --name, or set "name" in config.`, { file: base });
}

function toName(text: string): string {
  const unaccented = text.normalize("NFKD").replace(/\p{M}/gu, "");
  const words = unaccented.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return words.join("-").slice(0, MAX_NAME_LENGTH).replace(/-$/, "");
}
