// The part of a differential test that runs beside the probe: in Node, and in an isolate.
import { Random } from "./random.js";

export type { Random };
export type Case = (random: Random) => unknown;

/** Gives what `action` gives, or the name of what it throws or rejects with, so that a case can go on. */
export function attempt(action: () => unknown): unknown {
  const describe = (error: unknown) => ({ threw: error instanceof Error ? error.name : error });
  try {
    const result = action();
    return result instanceof Promise ? result.catch(describe) : result;
  } catch (error) {
    return describe(error);
  }
}

export async function runCase(run: Case, seed: number, rounds: number): Promise<unknown[]> {
  const results = [];
  for (let round = 0; round < rounds; round++) {
    results.push(toJson(await attempt(() => run(new Random(seed + round)))));
  }
  return results;
}

/** Keeps the differences that JSON would lose. */
function toJson(value: unknown): unknown {
  if (typeof value === "number") return Object.is(value, -0) ? "<-0>" : Number.isFinite(value) ? value : `<${value}>`;
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "function") return "<function>";
  if (typeof value !== "object") return `<${typeof value} ${String(value)}>`;
  if (Array.isArray(value)) return Array.from(value, toJson);
  if (value instanceof Error) return `<error ${value.name}>`;
  if (value instanceof Date) return `<date ${value.getTime()}>`;
  if (value instanceof RegExp) return `<regexp ${value}>`;
  if (value instanceof Map || value instanceof Set) return { [value.constructor.name]: toJson([...value]) };
  if (value instanceof ArrayBuffer) return `<ArrayBuffer ${new Uint8Array(value).toHex()}>`;
  if (ArrayBuffer.isView(value)) {
    return `<${value.constructor.name} ${new Uint8Array(value.buffer, value.byteOffset, value.byteLength).toHex()}>`;
  }
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, toJson(item)]));
}
