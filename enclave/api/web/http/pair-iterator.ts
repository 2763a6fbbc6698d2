type Kind = "keys" | "values" | "entries";

/** Walks a list of pairs by index, so that it sees changes made on the way, as Web IDL asks. */
export function iteratePairs<Item>(tag: string, pairs: () => readonly [string, unknown][], kind: Kind) {
  return new PairIterator(tag, pairs, kind) as unknown as IterableIterator<Item>;
}

export function forEachPair(owner: object, pairs: () => readonly [string, unknown][], visit: unknown, self: unknown) {
  if (typeof visit !== "function") throw new TypeError("forEach needs a function");
  for (let index = 0, pair; (pair = pairs()[index]); index++) Reflect.apply(visit, self, [pair[1], pair[0], owner]);
}

class PairIterator {
  readonly #tag: string;
  readonly #pairs: () => readonly [string, unknown][];
  readonly #kind: Kind;
  #index = 0;

  constructor(tag: string, pairs: () => readonly [string, unknown][], kind: Kind) {
    this.#tag = tag;
    this.#pairs = pairs;
    this.#kind = kind;
  }

  next(): IteratorResult<unknown> {
    const pair = this.#pairs()[this.#index];
    if (!pair) return { value: undefined, done: true };
    this.#index++;
    return { value: this.#kind === "entries" ? [pair[0], pair[1]] : pair[this.#kind === "keys" ? 0 : 1], done: false };
  }

  get [Symbol.toStringTag](): string {
    return `${this.#tag} Iterator`;
  }
}

Object.setPrototypeOf(PairIterator.prototype, Iterator.prototype);
Object.defineProperty(PairIterator.prototype, "next", { enumerable: true });
