import type { LogEntry } from "../sdk/index.js";
import { harmless } from "./output.js";

const CONTINUATION = "\n  | ";

/** For a terminal. Only an entry's first line starts at the margin, so no message can pass for another entry. */
export function formatLogEntry({ time, level, requestId, code, message, stack }: LogEntry): string {
  // A function cannot set a code, so it comes before the mark after which the words are the function's.
  const head = [time, level.padEnd(5), requestId ?? "-", ...(code ? [code] : [])].join(" ");
  const body = harmless(stack ? `${message}\n${stack}` : message);
  return `${head} | ${body.replace(/[\n\p{Zl}\p{Zp}]/gu, CONTINUATION)}`;
}
