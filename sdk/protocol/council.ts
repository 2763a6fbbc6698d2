// The keys that may approve a realm's next runtime.
import { TfaasError } from "../errors.js";
import { isOnCurve } from "./crypto.js";

const MAX_COUNCIL_KEYS = 32;

export interface Council {
  /** Public keys in hex, in ascending order. */
  keys: readonly string[];
  threshold: number;
}

export const NO_COUNCIL: Council = { keys: [], threshold: 0 };

export function makeCouncil(givenKeys: readonly string[], threshold: number): Council {
  const keys = givenKeys.map(parseCouncilKey).sort();
  const refuse = (message: string) => new TfaasError("BAD_INPUT", message);
  const repeated = keys.find((key, index) => key === keys[index + 1]);
  if (repeated) throw refuse(`The council names the key ${repeated} twice. Give each member's key once.`);
  if (keys.length > MAX_COUNCIL_KEYS) throw refuse(`A council has at most ${MAX_COUNCIL_KEYS} keys. Name fewer.`);
  if (!Number.isInteger(threshold) || threshold < 1 || threshold > keys.length) {
    throw refuse(`The threshold must be from 1 to the number of keys, which is ${keys.length}, and not ${threshold}.`);
  }
  return { keys, threshold };
}

function parseCouncilKey(text: string): string {
  // A slip in copying gives a point that is not on the curve.
  if (/^04[0-9a-f]{128}$/i.test(text) && isOnCurve(text.slice(2))) return text.toLowerCase();
  // The text is not quoted: it may be a private key, given by mistake.
  const nextStep = `Each member finds theirs with "tfaas whoami": 130 hex digits, which start with 04.`;
  throw new TfaasError("BAD_INPUT", `One of the council's keys is not a public key. ${nextStep}`);
}
