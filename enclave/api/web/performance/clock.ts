import { now } from "../../core/call.js";

/** The first moment at which anything asked. Like `Date`, this clock stands still while JavaScript computes. */
export const timeOriginMs = now();

export function elapsedMs(): number {
  return now() - timeOriginMs;
}
