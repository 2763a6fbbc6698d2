import { now } from "../../core/call.js";

/** Just before anything first asked: packages such as lru-cache take a time of 0 to mean "never". */
export const timeOriginMs = now() - 1;

/** Like `Date`, this stands still while JavaScript computes. */
export function elapsedMs(): number {
  return now() - timeOriginMs;
}
