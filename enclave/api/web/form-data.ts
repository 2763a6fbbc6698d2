import { Blob, File } from "./blob.js";
import { forEachPair, iteratePairs } from "./http/pair-iterator.js";
import { defineInterface, expectArguments, toUsvString } from "./webidl.js";

type Value = string | File;
type Entry = [name: string, value: Value];

export class FormData {
  #entries: Entry[] = [];

  constructor(form: unknown = undefined) {
    if (form !== undefined) throw new TypeError("FormData takes no argument outside a browser");
  }

  append(name: string, value: string | Blob, filename: string | undefined = undefined): void {
    expectArguments(arguments.length, 2);
    this.#entries.push(toEntry(name, value, filename));
  }

  delete(name: string): void {
    const key = toName(name, arguments.length);
    this.#entries = this.#entries.filter((entry) => entry[0] !== key);
  }

  get(name: string): Value | null {
    const key = toName(name, arguments.length);
    return this.#entries.find((entry) => entry[0] === key)?.[1] ?? null;
  }

  getAll(name: string): Value[] {
    const key = toName(name, arguments.length);
    return this.#entries.filter((entry) => entry[0] === key).map((entry) => entry[1]);
  }

  has(name: string): boolean {
    const key = toName(name, arguments.length);
    return this.#entries.some((entry) => entry[0] === key);
  }

  set(name: string, value: string | Blob, filename: string | undefined = undefined): void {
    expectArguments(arguments.length, 2);
    const added = toEntry(name, value, filename);
    const first = this.#entries.findIndex((entry) => entry[0] === added[0]);
    this.#entries = this.#entries.filter((entry) => entry[0] !== added[0]);
    this.#entries.splice(first < 0 ? Infinity : first, 0, added);
  }

  keys(): IterableIterator<string> {
    return iteratePairs("FormData", () => this.#entries, "keys");
  }

  values(): IterableIterator<Value> {
    return iteratePairs("FormData", () => this.#entries, "values");
  }

  entries(): IterableIterator<Entry> {
    return iteratePairs("FormData", () => this.#entries, "entries");
  }

  forEach(visit: (value: Value, name: string, form: FormData) => void, self: unknown = undefined): void {
    forEachPair(this, () => this.#entries, visit, self);
  }

  declare [Symbol.iterator]: () => IterableIterator<Entry>;

  [Symbol.for("nodejs.util.inspect.custom")](): unknown {
    return [...this];
  }
}

// eslint-disable-next-line @typescript-eslint/unbound-method -- it stays a method
const { entries } = FormData.prototype;
Object.defineProperty(FormData.prototype, Symbol.iterator, { value: entries, writable: true, configurable: true });
defineInterface(FormData);

function toName(name: unknown, argumentCount: number): string {
  expectArguments(argumentCount, 1);
  return toUsvString(name);
}

function toEntry(name: unknown, value: unknown, filename: string | undefined): Entry {
  const key = toUsvString(name);
  if (typeof value !== "object" || !(value instanceof Blob)) {
    if (filename !== undefined) throw new TypeError("Only a Blob can have a file name");
    return [key, toUsvString(value)];
  }
  if (value instanceof File && filename === undefined) return [key, value];
  const lastModified = value instanceof File ? value.lastModified : undefined;
  return [key, new File([value], filename === undefined ? "blob" : filename, { type: value.type, lastModified })];
}
