import type { ConnectOptions } from "../connect.js";
import { TfaasError } from "../errors.js";
import { makeCouncil } from "../protocol/council.js";
import { parseMeasurement } from "../protocol/names.js";
import { checkOptionNames } from "../protocol/options.js";
import type { NamedCouncil, TrustPolicy } from "./policy.js";
import { shippedMeasurements } from "./shipped.js";
import { parseAcceptTcb } from "./tcb-policy.js";

/** All of a policy that does not depend on the host's address. */
export function parseTrustOptions(options: ConnectOptions, realm?: string): Omit<TrustPolicy, "ownHosts" | "pin"> {
  return {
    measurements: options.measurements === undefined ? undefined : parseMeasurements(options.measurements),
    council: options.council === undefined ? undefined : parseNamedCouncil(options.council),
    acceptTcb: parseAcceptTcb(options.acceptTcb),
    insecureEmulated: options.insecureEmulated === true,
    shippedMeasurements,
    realm,
  };
}

/** Gives its keys in the order that a realm has them. */
export function parseNamedCouncil(council: NamedCouncil): NamedCouncil {
  checkOptionNames("The council option", council, ["keys", "threshold"], "{ keys: [...], threshold: 2 }");
  const { keys, threshold } = council;
  if (!Array.isArray(keys))
    throw new TfaasError("BAD_INPUT", "The council's keys must be a list of public keys in hex.");
  const isEmpty = keys.length === 0 && !threshold;
  return { keys: isEmpty ? [] : makeCouncil(keys as string[], threshold ?? 1).keys, threshold };
}

function parseMeasurements(measurements: readonly string[]): string[] {
  if (Array.isArray(measurements) && measurements.length > 0) return measurements.map(parseMeasurement);
  throw new TfaasError("BAD_INPUT", "measurements must be a list of at least one. Leave it out for the default.");
}
