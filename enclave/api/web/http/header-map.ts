export type HeaderPair = [name: string, value: string];

/** Headers that are known to be valid, under lower-case names. */
export class HeaderMap {
  readonly #values = new Map<string, string>();
  /** Each Set-Cookie on its own: they hold commas, so cannot be split again. */
  #cookies: readonly string[] = noCookies;
  #sorted: HeaderPair[] | undefined;
  isImmutable = false;

  constructor(pairs?: readonly HeaderPair[]) {
    if (pairs) for (const pair of pairs) this.append(pair[0].toLowerCase(), pair[1]);
  }

  get cookies(): readonly string[] {
    return this.#cookies;
  }

  get(name: string): string | undefined {
    return this.#values.get(name);
  }

  append(name: string, value: string): void {
    const before = this.#values.get(name);
    if (before === undefined) return this.set(name, value);
    // Servers would take a comma for part of a cookie's value.
    this.#values.set(name, before + (name === "cookie" ? "; " : ", ") + value);
    if (name === "set-cookie") (this.#cookies as string[]).push(value);
    this.#sorted = undefined;
  }

  set(name: string, value: string): void {
    this.#values.set(name, value);
    if (name === "set-cookie") this.#cookies = [value];
    this.#sorted = undefined;
  }

  delete(name: string): void {
    this.#values.delete(name);
    if (name === "set-cookie") this.#cookies = noCookies;
    this.#sorted = undefined;
  }

  /** A new list, in the order in which the names were added. */
  pairs(): HeaderPair[] {
    const pairs: HeaderPair[] = [];
    for (const pair of this.#values) {
      if (pair[0] !== "set-cookie") pairs.push(pair);
      else for (const cookie of this.#cookies) pairs.push([pair[0], cookie]);
    }
    return pairs;
  }

  sorted(): readonly HeaderPair[] {
    return (this.#sorted ??= this.pairs().sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0)));
  }
}

const noCookies: readonly string[] = [];
