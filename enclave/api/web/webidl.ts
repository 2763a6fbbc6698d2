// What Web IDL asks of every interface and its arguments.

/** Passed by the runtime to a constructor that a function's code may not call. */
export const internal = Symbol("internal");

/** The method by which an interface gives `structuredClone` its copy. One that has none cannot be cloned. */
export const cloneSelf = Symbol("cloneSelf");

export function expectInternal(key: unknown): void {
  if (key !== internal) throw new TypeError("Illegal constructor");
}

/** Makes a class's members enumerable, and gives it its tag and constants. */
export function defineInterface(type: { name: string; prototype: object }, constants: object = {}): void {
  for (const owner of [type, type.prototype]) {
    const builtIn = owner === type ? ["length", "name", "prototype"] : ["constructor"];
    for (const key of Object.getOwnPropertyNames(owner)) {
      if (!builtIn.includes(key)) Object.defineProperty(owner, key, { enumerable: true });
    }
    for (const [key, value] of Object.entries(constants) as [string, unknown][]) {
      Object.defineProperty(owner, key, { value, enumerable: true });
    }
  }
  if (!(cloneSelf in type.prototype)) Object.defineProperty(type.prototype, cloneSelf, { writable: true });
  Object.defineProperty(type.prototype, Symbol.toStringTag, { value: type.name, configurable: true });
}

export function expectArguments(given: number, needed: number): void {
  if (given < needed) throw new TypeError(`Expected ${needed} argument${needed > 1 ? "s" : ""}, and got ${given}`);
}

export function isObject(value: unknown): value is object {
  return (typeof value === "object" && value !== null) || typeof value === "function";
}

/** Unlike `String`, throws for a symbol. */
export function toDomString(value: unknown): string {
  return typeof value === "string" ? value : `${value as string}`;
}

export function toUsvString(value: unknown): string {
  return toDomString(value).toWellFormed();
}

export function toDictionary<T extends object>(value: T | null | undefined): Partial<T> {
  if (value === undefined || value === null) return {};
  if (!isObject(value)) throw new TypeError("Expected an object of options");
  return value;
}

export function toSequence<T>(value: Iterable<T>): T[] {
  if (!isObject(value)) throw new TypeError("Expected an array or another iterable object");
  return [...value];
}
