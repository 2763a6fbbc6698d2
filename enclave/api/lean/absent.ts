// What V8 has and this engine lacks is left undefined, so that code which tests for it can do without.
import { Level, log } from "../web/console/output.js";
import { v8Globals } from "../web/v8-globals.js";

const absentGlobals = new Set([...Object.values(v8Globals).flat(), "Atomics", "Intl", "Temporal", "WebAssembly"]);
const mentioned = new Set<string>();

export function lacks(what: string): string {
  return `${what} is not available on the lean engine. Do without it, or use a host with the v8 engine. See docs/compatibility.md.`;
}

/** A validator that catches what `new URL` throws would otherwise call each URL invalid, and never say why. */
export function warnOnce(name: string): void {
  if (!mentioned.has(name)) log(Level.Warn, () => lacks(name));
  mentioned.add(name);
}

export function explainAbsence(name: string): string | undefined {
  if (!absentGlobals.has(name)) return undefined;
  warnOnce(name);
  return lacks(name);
}
