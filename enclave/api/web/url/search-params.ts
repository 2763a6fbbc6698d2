import { op } from "../../core/ops.js";
import { isIterable } from "../http/convert.js";
import { forEachPair, iteratePairs } from "../http/pair-iterator.js";
import { defineInterface, expectArguments, isObject, toSequence, toUsvString } from "../webidl.js";

type Pair = [name: string, value: string];
type OnChange = (serialize: () => string) => void;

const parseQuery = op<(query: string) => Pair[]>("parseQuery");

/** For URL: parameters that report each change, and a way to replace them that does not. */
export let linkSearchParams: (search: string, onChange: OnChange) => URLSearchParams;
export let resetSearchParams: (parameters: URLSearchParams, search: string) => void;

export class URLSearchParams {
  #pairs: Pair[];
  #onChange: OnChange | undefined;
  declare [Symbol.iterator]: () => IterableIterator<Pair>;

  static {
    resetSearchParams = (parameters, search) => void (parameters.#pairs = parseQuery(search));
    linkSearchParams = (search, onChange) => {
      const parameters = new URLSearchParams(search);
      parameters.#onChange = onChange;
      return parameters;
    };
  }

  constructor(init: string | Iterable<Iterable<string>> | Record<string, string> = "") {
    if (!isObject(init)) this.#pairs = parseQuery(toUsvString(init));
    else this.#pairs = isIterable(init) ? Array.from(init, toPair) : pairsOfRecord(init);
  }

  get size(): number {
    return this.#pairs.length;
  }

  append(name: string, value: string): void {
    expectArguments(arguments.length, 2);
    const pair = toPair([name, value]);
    this.#pairs.push(pair);
    this.#update(this.#pairs);
  }

  delete(name: string, value: string | undefined = undefined): void {
    expectArguments(arguments.length, 1);
    const matches = matcher(name, value);
    this.#update(this.#pairs.filter((pair) => !matches(pair)));
  }

  get(name: string): string | null {
    expectArguments(arguments.length, 1);
    return this.#pairs.find(matcher(name))?.[1] ?? null;
  }

  getAll(name: string): string[] {
    expectArguments(arguments.length, 1);
    return this.#pairs.filter(matcher(name)).map(([, value]) => value);
  }

  has(name: string, value: string | undefined = undefined): boolean {
    expectArguments(arguments.length, 1);
    return this.#pairs.some(matcher(name, value));
  }

  set(name: string, value: string): void {
    expectArguments(arguments.length, 2);
    const pair = toPair([name, value]);
    const first = this.#pairs.findIndex(matcher(pair[0]));
    const others = this.#pairs.filter(([other]) => other !== pair[0]);
    this.#update(others.toSpliced(first < 0 ? others.length : first, 0, pair));
  }

  sort(): void {
    this.#update(this.#pairs.sort(([a], [b]) => (a < b ? -1 : Number(a > b))));
  }

  entries(): IterableIterator<Pair> {
    return iteratePairs("URLSearchParams", () => this.#pairs, "entries");
  }

  keys(): IterableIterator<string> {
    return iteratePairs("URLSearchParams", () => this.#pairs, "keys");
  }

  values(): IterableIterator<string> {
    return iteratePairs("URLSearchParams", () => this.#pairs, "values");
  }

  forEach(visit: (value: string, name: string, parameters: this) => void, self: unknown = undefined): void {
    forEachPair(this, () => this.#pairs, visit, self);
  }

  toString(): string {
    return serialize(this.#pairs);
  }

  #update(pairs: Pair[]): void {
    this.#pairs = pairs;
    this.#onChange?.(() => serialize(pairs));
  }
}
defineInterface(URLSearchParams);
Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, {
  ...Object.getOwnPropertyDescriptor(URLSearchParams.prototype, "entries"),
  enumerable: false,
});

function toPair(items: unknown): Pair {
  const pair = toSequence(items as Iterable<unknown>).map(toUsvString);
  if (pair.length !== 2) throw new TypeError("Each parameter must be a name and a value");
  return pair as Pair;
}

function pairsOfRecord(record: object): Pair[] {
  const keys = Reflect.ownKeys(record).filter((key) => Object.prototype.propertyIsEnumerable.call(record, key));
  // Two keys become one if they differ only in lone surrogates.
  return [...new Map(keys.map((key) => [toUsvString(key), toUsvString(Reflect.get(record, key))]))];
}

function matcher(name: string, value?: string): (pair: Pair) => boolean {
  name = toUsvString(name);
  if (value !== undefined) value = toUsvString(value);
  return (pair) => pair[0] === name && (value === undefined || pair[1] === value);
}

const formEscapes: Record<string, string> = { "%20": "+", "!": "%21", "'": "%27", "(": "%28", ")": "%29", "~": "%7E" };

function serialize(pairs: Pair[]): string {
  const query = pairs.map(([name, value]) => `${encodeURIComponent(name)}=${encodeURIComponent(value)}`).join("&");
  return query.replace(/%20|[!'()~]/g, (found) => formEscapes[found] ?? found);
}
