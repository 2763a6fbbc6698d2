import { TfaasError } from "../errors.js";

/** A failed check of a host's evidence. `reason` completes "The host is not trusted: ". */
export function refusal(reason: string, nextStep = "Check the host's address, or tell its operator."): TfaasError {
  return new TfaasError("ATTESTATION_FAILED", `The host is not trusted: ${reason}. No input was sent. ${nextStep}`);
}
