// Turns a pattern into one regular expression for each component of a URL, and a URL into those components.
import { op } from "../../core/ops.js";
import { URL } from "./url.js";

export const componentNames = [
  "protocol",
  "username",
  "password",
  "hostname",
  "port",
  "pathname",
  "search",
  "hash",
] as const;
export type PatternInit = Partial<Record<(typeof componentNames)[number] | "baseURL", string>>;

export interface Component {
  pattern: string;
  regExp: RegExp;
  hasRegExpGroups: boolean;
  groupNames: string[];
}

type Compiled = [pattern: string, regExp: string, hasRegExpGroups: boolean, ...groupNames: string[]];

const compileUrlPattern = op<(...args: unknown[]) => [Compiled, ...Compiled[]] | undefined>("compileUrlPattern");
const canonicalUrlComponents = op<(...args: unknown[]) => string[] | undefined>("canonicalUrlComponents");
const specialSchemes = ["http", "https", "ws", "wss", "ftp", "file"];
const firstThatCanIgnoreCase = componentNames.indexOf("pathname");

export function compileComponents(
  input: string | PatternInit,
  baseURL: string | undefined,
  ignoreCase: boolean,
): Component[] {
  const args = typeof input === "string" ? [...toArguments({ baseURL }), input] : [...toArguments(input), undefined];
  // How a path is read depends on what the protocol matches, which only V8 can say. So guess, and check.
  for (const isSpecial of [true, false]) {
    const compiled = compileUrlPattern(...args, isSpecial);
    if (!compiled) continue;
    const protocol = toRegExp(compiled[0][1], false);
    if (specialSchemes.some((scheme) => protocol.test(scheme)) !== isSpecial) continue;
    return compiled.map(([pattern, source, hasRegExpGroups, ...groupNames], index) => {
      const regExp = toRegExp(source, ignoreCase && index >= firstThatCanIgnoreCase);
      return { pattern, regExp, hasRegExpGroups, groupNames };
    });
  }
  throw new TypeError("Invalid URL pattern");
}

/** Undefined if the input is not valid. */
export function componentsOf(input: string | PatternInit, baseURL: string | undefined): string[] | undefined {
  if (typeof input !== "string") return canonicalUrlComponents(...toArguments(input));
  const url = URL.parse(input, baseURL);
  if (!url) return undefined;
  const { protocol, username, password, hostname, port, pathname, search, hash } = url;
  return [protocol.slice(0, -1), username, password, hostname, port, pathname, search.slice(1), hash.slice(1)];
}

function toArguments(init: PatternInit): (string | undefined)[] {
  return [init.baseURL, ...componentNames.map((name) => init[name])];
}

function toRegExp(source: string, ignoreCase: boolean): RegExp {
  try {
    return new RegExp(source, ignoreCase ? "vi" : "v");
  } catch (cause) {
    throw new TypeError("Invalid regular expression in a URL pattern", { cause });
  }
}
