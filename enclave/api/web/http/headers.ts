import { defineInterface, expectArguments, isObject, toDomString } from "../webidl.js";
import { isIterable } from "./convert.js";
import { HeaderMap, type HeaderPair } from "./header-map.js";
import { forEachPair, iteratePairs } from "./pair-iterator.js";

export type HeadersInit = Iterable<Iterable<string>> | Record<string, string>;

export const tokenPattern = /^[\w!#$%&'*+.^`|~-]+$/;
const plainValuePattern = /^[!-~](?:[ -~]*[!-~])?$/;

let mapOf: (value: object) => HeaderMap | undefined;
let adopted: HeaderMap | undefined;

export class Headers {
  readonly #map: HeaderMap;

  constructor(init: HeadersInit | undefined = undefined) {
    this.#map = adopted ?? (init === undefined ? new HeaderMap() : toHeaderMap(init));
    adopted = undefined;
  }

  append(name: string, value: string): void {
    expectArguments(arguments.length, 2);
    this.#mutable().append(toName(name), toValue(value));
  }

  delete(name: string): void {
    expectArguments(arguments.length, 1);
    this.#mutable().delete(toName(name));
  }

  get(name: string): string | null {
    expectArguments(arguments.length, 1);
    return this.#map.get(toName(name)) ?? null;
  }

  getSetCookie(): string[] {
    return [...this.#map.cookies];
  }

  has(name: string): boolean {
    expectArguments(arguments.length, 1);
    return this.#map.get(toName(name)) !== undefined;
  }

  set(name: string, value: string): void {
    expectArguments(arguments.length, 2);
    this.#mutable().set(toName(name), toValue(value));
  }

  keys(): IterableIterator<string> {
    return iteratePairs("Headers", () => this.#map.sorted(), "keys");
  }

  values(): IterableIterator<string> {
    return iteratePairs("Headers", () => this.#map.sorted(), "values");
  }

  entries(): IterableIterator<HeaderPair> {
    return iteratePairs("Headers", () => this.#map.sorted(), "entries");
  }

  forEach(visit: (value: string, name: string, headers: Headers) => void, self: unknown = undefined): void {
    forEachPair(this, () => this.#map.sorted(), visit, self);
  }

  declare [Symbol.iterator]: () => IterableIterator<HeaderPair>;

  [Symbol.for("nodejs.util.inspect.custom")](): unknown {
    return new Map(Array.from(this.#map.sorted(), ([name]) => [name, this.#map.get(name)]));
  }

  #mutable(): HeaderMap {
    if (!this.#map.isImmutable) return this.#map;
    throw new TypeError("These headers are immutable. Change a copy: new Response(response.body, response)");
  }

  static {
    mapOf = (value) => (#map in value ? value.#map : undefined);
  }
}

// eslint-disable-next-line @typescript-eslint/unbound-method -- it stays a method
const { entries } = Headers.prototype;
Object.defineProperty(Headers.prototype, Symbol.iterator, { value: entries, writable: true, configurable: true });
defineInterface(Headers);

/** A `Headers` that reads and writes this map. */
export function headersOver(map: HeaderMap): Headers {
  adopted = map;
  return new Headers();
}

export function toHeaderMap(init: unknown): HeaderMap {
  if (!isObject(init)) throw new TypeError("Headers are made from an object, or from a list of pairs");
  const source = mapOf(init);
  if (source && (init as Headers)[Symbol.iterator] === entries) return new HeaderMap(source.pairs());
  const map = new HeaderMap();
  if (isIterable(init)) {
    for (const pair of init) {
      const items = isIterable(pair) ? [...pair] : [];
      if (items.length !== 2) throw new TypeError("Each header must be a pair of a name and a value");
      map.append(toName(items[0]), toValue(items[1]));
    }
  } else {
    for (const key of Reflect.ownKeys(init)) {
      if (Object.prototype.propertyIsEnumerable.call(init, key))
        map.append(toName(key), toValue(Reflect.get(init, key)));
    }
  }
  return map;
}

function toName(value: unknown): string {
  const name = toDomString(value);
  if (!tokenPattern.test(name)) throw new TypeError(`${JSON.stringify(name)} is not a valid header name`);
  return name.toLowerCase();
}

// The message leaves the value out, as it is often a secret.
function toValue(value: unknown): string {
  const text = toDomString(value);
  if (plainValuePattern.test(text)) return text;
  const trimmed = /[^\t\n\r ](?:.*[^\t\n\r ])?/s.exec(text)?.[0] ?? "";
  if (!/[\0\n\r\u0100-\uffff]/.test(trimmed)) return trimmed;
  throw new TypeError("A header's value cannot hold a line break, a NUL, or a character beyond U+00FF");
}
