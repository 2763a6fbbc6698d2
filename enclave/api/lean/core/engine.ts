import { installGlobals } from "../../core/globals.js";
import { explainAbsence } from "../absent.js";

const timerNames = [
  "setTimeout",
  "setInterval",
  "setImmediate",
  "clearTimeout",
  "clearInterval",
  "clearImmediate",
  "queueMicrotask",
];

export function prepareEngine(): void {
  installGlobals({ "lean/timers": timerNames });
  natives.explainAbsence = (name) => explainAbsence(name);
  // A deploy that names any is refused.
  natives.readKvNamespaces = () => [];
}

export function prepareForBundle(): undefined {
  return undefined;
}
