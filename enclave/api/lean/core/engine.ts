import { installGlobals } from "../../core/globals.js";
import { explainAbsence } from "../absent.js";

export function prepareEngine(): void {
  installGlobals();
  natives.explainAbsence = (name) => explainAbsence(name);
  // They are for fetch handlers alone.
  natives.readKvNamespaces = () => [];
}

export function prepareForBundle(): undefined {
  return undefined;
}
