import { setTimeout as sleep } from "node:timers/promises";

export async function* valuesOf<T>(values: Iterable<T>): AsyncGenerator<T> {
  yield* values;
}

/** Reads `values` to their end. A test that expects a failure passes `seen`, to keep those that came before. */
export async function collect<T>(values: AsyncIterable<T>, seen: T[] = []): Promise<T[]> {
  for await (const value of values) seen.push(value);
  return seen;
}

export async function textOf(body: AsyncIterable<Uint8Array>): Promise<string> {
  return Buffer.concat(await collect(body)).toString();
}

/** `value` again and again, up to `limit` times, with a record of how far the reader got. */
export function endless<T>(value: T, limit = Infinity) {
  async function* repeat(): AsyncGenerator<T> {
    try {
      for (; source.made < limit; source.made++) yield value;
    } finally {
      source.isClosed = true;
    }
  }
  const source = { made: 0, isClosed: false, values: repeat() };
  return source;
}

/** Waits until a count that has started to rise stands still, and gives it. */
export async function plateauOf(count: () => number | Promise<number>): Promise<number> {
  for (let last = 0, round = 0; round < 100; round++) {
    await sleep(100);
    const now = await count();
    if (now > 0 && now === last) return now;
    last = now;
  }
  throw new Error(`The count never stood still: ${count.toString()}`);
}

/** A promise that the test resolves. */
export function gate(): { opened: Promise<void>; open(): void } {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

/** Takes the first of `values`, and leaves. */
export async function firstOf<T>(values: AsyncIterable<T>): Promise<T | undefined> {
  for await (const value of values) return value;
  return undefined;
}
