// Runs in Node and in isolates alike, so it uses nothing but the language.

const CODE_POINT_RANGES = [
  [0x20, 0x7e],
  [0x20, 0x7e],
  [0x00, 0xff],
  [0x100, 0x7ff],
  [0x800, 0xffff],
  [0xd800, 0xdfff],
  [0x10000, 0x10ffff],
] as const;

/** The same seed gives the same values everywhere. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed >>> 0;
  }

  /** In [0, 1). A counter, put through MurmurHash3's finaliser. */
  next(): number {
    let bits = (this.#state = (this.#state + 0x9e3779b9) >>> 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  /** From `min` to `max`, both included. */
  int(min: number, max: number): number {
    return min + Math.floor(this.next() * (max - min + 1));
  }

  bool(chance = 0.5): boolean {
    return this.next() < chance;
  }

  pick<T>(items: ArrayLike<T>): T {
    return items[this.int(0, items.length - 1)] as T;
  }

  array<T>(maxLength: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.int(0, maxLength) }, (_, index) => make(index));
  }

  /** Exactly this many. */
  bytes(length: number): Uint8Array<ArrayBuffer> {
    return Uint8Array.from({ length }, () => this.int(0, 255));
  }

  /** Up to this many pieces of `alphabet`, or else code points of every width, with lone surrogates among them. */
  string(maxLength: number, alphabet?: ArrayLike<string>): string {
    const piece = () => {
      if (alphabet) return this.pick(alphabet);
      const [first, last] = this.pick(CODE_POINT_RANGES);
      return String.fromCodePoint(this.int(first, last));
    };
    return this.array(maxLength, piece).join("");
  }

  /** Cuts bytes or text into pieces. */
  split<T extends { length: number; slice(start: number, end: number): T }>(whole: T, maxPiece = 8): T[] {
    const pieces: T[] = [];
    for (let start = 0; start < whole.length;) pieces.push(whole.slice(start, (start += this.int(1, maxPiece))));
    return pieces;
  }
}
