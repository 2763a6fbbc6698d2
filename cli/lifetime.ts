import { UsageError } from "./usage.js";

const DAY_MS = 86_400_000;
const UNITS_MS: Record<string, number> = {
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: DAY_MS,
  w: 7 * DAY_MS,
  y: 365 * DAY_MS,
};

/** The value of `--expires`, in milliseconds. */
export function parseLifetime(text: string): number {
  const [, count, unit = ""] = /^(\d+)([a-z])$/.exec(text) ?? [];
  const lifetimeMs = Number(count) * (UNITS_MS[unit] ?? NaN);
  if (lifetimeMs > 0 && lifetimeMs <= 36_500 * DAY_MS) return lifetimeMs;
  const form = "a whole number and one of s, m, h, d, w or y, from 1s to 100y";
  throw new UsageError(`--expires takes ${form}, as in 90d, and not ${JSON.stringify(text)}.`);
}
