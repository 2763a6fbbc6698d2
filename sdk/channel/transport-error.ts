import { TfaasError, type TfaasErrorOptions } from "../errors.js";

/**
 * A failure to reach the enclave that may pass by itself.
 * - `absent`: nothing is listening.
 * - `dropped`: a connection was made and lost, as when a host restarts its enclave.
 * - `misdirected`: the enclave is being replaced, and did not run the request.
 */
export class TransportError extends TfaasError {
  readonly kind: "absent" | "dropped" | "misdirected";

  constructor(kind: TransportError["kind"], message: string, options?: TfaasErrorOptions) {
    super("UNAVAILABLE", message, options);
    this.kind = kind;
  }
}
