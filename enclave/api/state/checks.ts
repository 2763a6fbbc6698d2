// Turns arguments into parts of requests. The enclave checks sizes.
import { encodeOutput } from "../core/json.js";
import { type Part, Verb } from "./wire.js";

// As in enclave/state/request.h.
export const maxPageKeys = 1000;
const maxTtlMs = 1e15;

export interface Range {
  /** As a part has it. */
  prefix: string;
  limit: number;
  cursor: string;
}

/** UTF-8, with one character for each byte. These compare in the order in which keys are listed. */
export function toWireKey(text: unknown, what = "A key"): string {
  if (typeof text !== "string") throw new TypeError(`${what} must be a string, and not ${typeof text}`);
  if (!/[\x80-\uffff]/.test(text)) return text;
  if (!text.isWellFormed()) throw new TypeError(`${what} must be valid Unicode. Remove its unpaired surrogate`);
  return encodeURIComponent(text).replace(/%(..)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

export function expectTtl(ttlMs: unknown): number {
  if (typeof ttlMs === "number" && ttlMs > 0 && ttlMs <= maxTtlMs) return Math.ceil(ttlMs);
  throw new RangeError("ttlMs must be a positive number of milliseconds");
}

export function expectAmount(amount: unknown): number {
  if (typeof amount === "number" && Number.isFinite(amount)) return amount;
  throw new TypeError("increment takes a finite number to add");
}

export function setting(key: unknown, value: unknown, options: unknown): Part {
  const { ttlMs } = optionsOf(options, "set", ["ttlMs"]);
  const data = encodeOutput(value, "the value");
  return [Verb.Set, ttlMs === undefined ? 0 : expectTtl(ttlMs), toWireKey(key), data];
}

export function rangeOf(options: unknown): Range {
  const { prefix, limit = maxPageKeys, cursor } = optionsOf(options, "list", ["prefix", "limit", "cursor"]);
  if (typeof limit !== "number" || !Number.isInteger(limit) || limit < 1) {
    throw new RangeError("limit must be a whole number, at least 1");
  }
  toWireKey(cursor ?? "", "A cursor");
  return {
    prefix: toWireKey(prefix ?? "", "A prefix"),
    limit: Math.min(limit, maxPageKeys),
    cursor: (cursor ?? "") as string,
  };
}

// A misspelt ttlMs would keep for ever what was meant to expire.
function optionsOf(options: unknown, method: string, names: string[]): Record<string, unknown> {
  if (options === undefined || options === null) return {};
  if (typeof options === "object" && Object.keys(options).every((name) => names.includes(name))) {
    return options as Record<string, unknown>;
  }
  throw new TypeError(`The options of ${method} are { ${names.join(", ")} }`);
}
