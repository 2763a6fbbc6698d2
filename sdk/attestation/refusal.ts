import { TfaasError } from "../errors.js";

/** Keeps its parts, so that a check of stored evidence can put them in its own words. */
export class Refusal extends TfaasError {
  constructor(
    readonly reason: string,
    readonly nextStep: string | undefined,
  ) {
    const advice = nextStep ?? "Check the host's address, or tell its operator.";
    super("ATTESTATION_FAILED", `The host is not trusted: ${reason}. No input was sent. ${advice}`);
  }
}

/** A failed check of a host's evidence. `reason` completes "The host is not trusted: ". */
export function refusal(reason: string, nextStep?: string): TfaasError {
  return new Refusal(reason, nextStep);
}
