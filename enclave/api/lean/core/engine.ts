import { installGlobals } from "../../core/globals.js";
import { explainAbsence } from "../absent.js";

export function prepareEngine(): void {
  installGlobals();
  natives.explainAbsence = (name) => explainAbsence(name);
  // A deploy that names any is refused.
  natives.readKvNamespaces = () => [];
}

export function prepareForBundle(): undefined {
  return undefined;
}
