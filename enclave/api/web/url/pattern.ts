import { defineInterface, isObject, toDictionary, toUsvString } from "../webidl.js";
import {
  compileComponents,
  type Component,
  componentNames,
  componentsOf,
  type PatternInit,
} from "./pattern-components.js";

type Input = string | PatternInit;

export class URLPattern {
  readonly #components: Component[];

  /** Takes `(input, baseURL, options)` or `(input, options)`. */
  constructor(input: Input = {}, ...rest: unknown[]) {
    const hasBase = rest.length > 1 || (rest[0] !== undefined && rest[0] !== null && !isObject(rest[0]));
    const [pattern, baseURL] = toInputs(input, hasBase ? rest[0] : undefined);
    const { ignoreCase } = toDictionary(rest[hasBase ? 1 : 0] as { ignoreCase?: boolean });
    this.#components = compileComponents(pattern, baseURL, Boolean(ignoreCase));
  }

  static {
    componentNames.forEach((name, index) => {
      Object.defineProperty(this.prototype, name, {
        configurable: true,
        get(this: URLPattern) {
          return this.#components[index]?.pattern;
        },
      });
    });
  }

  get hasRegExpGroups(): boolean {
    return this.#components.some((component) => component.hasRegExpGroups);
  }

  test(input: Input = {}, baseURL: string | undefined = undefined): boolean {
    const [url, base] = toInputs(input, baseURL);
    return componentsOf(url, base)?.every((text, index) => this.#components[index]?.regExp.test(text)) ?? false;
  }

  exec(input: Input = {}, baseURL: string | undefined = undefined): Record<string, unknown> | null {
    const inputs = toInputs(input, baseURL);
    const texts = componentsOf(inputs[0], inputs[1]);
    if (!texts) return null;
    const result: Record<string, unknown> = { inputs };
    for (const [index, name] of componentNames.entries()) {
      const { regExp, groupNames } = this.#components[index] as Component;
      const match = regExp.exec(texts[index] as string);
      if (!match) return null;
      const groups = Object.fromEntries(groupNames.map((group, position) => [group, match[position + 1]]));
      result[name] = { input: match.input, groups };
    }
    return result;
  }
}
defineInterface(URLPattern);

function toInputs(input: Input | null, baseURL: unknown): [input: Input, baseURL?: string] {
  if (input !== null && !isObject(input)) {
    return baseURL === undefined ? [toUsvString(input)] : [toUsvString(input), toUsvString(baseURL)];
  }
  if (baseURL !== undefined) throw new TypeError("Beside an object, give the base URL as its `baseURL`");
  const init: PatternInit = {};
  for (const name of [...componentNames, "baseURL"] as const) {
    const value = input?.[name];
    if (value !== undefined) init[name] = toUsvString(value);
  }
  return [init];
}
