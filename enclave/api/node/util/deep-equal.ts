import { compareBytes } from "../buffer/search.js";
import types from "./types.js";

type Entry = [key: unknown, value: unknown];

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;
const tagOf = (value: object) => Object.prototype.toString.call(value);

/** By the rules of assert.deepStrictEqual, or else of assert.deepEqual. */
export function isDeepEqual(a: unknown, b: unknown, isStrict: boolean): boolean {
  return new Comparison(isStrict).equal(a, b);
}

class Comparison {
  /** The pairs being compared. One that is met again is taken as equal, which ends a cycle. */
  readonly #open = new Map<object, Set<object>>();

  constructor(readonly isStrict: boolean) {}

  equal(a: unknown, b: unknown): boolean {
    if (Object.is(a, b)) return true;
    // eslint-disable-next-line eqeqeq -- the loose rules are defined by it
    if (!isObject(a) || !isObject(b)) return !this.isStrict && !isObject(a) && !isObject(b) && a == b;
    if (this.isStrict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
    if (tagOf(a) !== tagOf(b)) return false;

    const partners = this.#open.getOrInsertComputed(a, () => new Set());
    if (partners.has(b)) return true;
    partners.add(b);
    const isEqual = this.#equalContents(a, b) && this.#equalProperties(a, b);
    partners.delete(b);
    return isEqual;
  }

  /** What an object holds apart from its enumerable properties. */
  #equalContents(a: object, b: object): boolean {
    const same = (...keys: string[]) => keys.every((key) => this.equal(Reflect.get(a, key), Reflect.get(b, key)));
    if (Array.isArray(a)) return same("length");
    if (tagOf(a) === "[object Object]") return true;
    if (a instanceof Error) return same("name", "message", "cause", "errors") && "cause" in a === "cause" in b;
    if (types.isRegExp(a)) return same("source", "flags", "lastIndex");
    if (types.isDate(a) || types.isBoxedPrimitive(a)) return Object.is(a.valueOf(), b.valueOf());
    if (types.isMap(a) || types.isSet(a))
      return this.#equalEntries(a as Map<unknown, unknown>, b as Map<unknown, unknown>);
    if (!this.isStrict && tagOf(a).includes("Float")) {
      return same("length") && (a as Float64Array).every((value, index) => value === (b as Float64Array)[index]);
    }
    if (ArrayBuffer.isView(a) || types.isAnyArrayBuffer(a)) return compareBytes(a as Uint8Array, b as Uint8Array) === 0;
    if (tagOf(a) === "[object URL]") return same("href");
    return !types.isWeakMap(a) && !types.isWeakSet(a) && !types.isPromise(a);
  }

  /** A Set's entries hold each value twice. */
  #equalEntries(a: Map<unknown, unknown>, b: Map<unknown, unknown>): boolean {
    if (a.size !== b.size) return false;
    const unmatched = new Map(b.entries());
    const matchesByKey = ([key, value]: Entry) =>
      unmatched.has(key) && this.equal(value, unmatched.get(key)) && unmatched.delete(key);
    return [...a.entries()]
      .filter((entry) => !matchesByKey(entry))
      .every(([key, value]) => {
        const match = unmatched.entries().find((other) => this.equal(key, other[0]) && this.equal(value, other[1]));
        return match !== undefined && unmatched.delete(match[0]);
      });
  }

  #equalProperties(a: object, b: object): boolean {
    const keys = this.#keysOf(a);
    return (
      keys.length === this.#keysOf(b).length &&
      keys.every((key) => isEnumerable(b, key) && this.equal(Reflect.get(a, key), Reflect.get(b, key)))
    );
  }

  #keysOf(object: object): PropertyKey[] {
    const names = Object.keys(object).slice(types.isTypedArray(object) ? (object as Uint8Array).length : 0);
    const symbols = this.isStrict ? Object.getOwnPropertySymbols(object) : [];
    return [...names, ...symbols.filter((symbol) => isEnumerable(object, symbol))];
  }
}

function isEnumerable(object: object, key: PropertyKey): boolean {
  return Object.prototype.propertyIsEnumerable.call(object, key);
}
