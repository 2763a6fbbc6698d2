import type { Receipt } from "./receipts/format.js";

/**
 * The kind of a failure.
 *
 * @example
 * const safeToRetry: TfaasErrorCode[] = ["OVERLOADED"];
 */
export type TfaasErrorCode =
  | "BAD_INPUT"
  | "UNAUTHORIZED"
  | "NOT_FOUND"
  | "FUNCTION_CHANGED"
  | "TOO_LARGE"
  | "REJECTED"
  | "OVERLOADED"
  | "FUNCTION_ERROR"
  | "CPU_LIMIT"
  | "MEMORY_LIMIT"
  | "INTEGRITY"
  | "UNAVAILABLE"
  | "TIMEOUT"
  | "ATTESTATION_FAILED"
  | "BUILD_FAILED";

/**
 * What is known about a failure besides its code and message.
 *
 * @example
 * new TfaasError("UNAVAILABLE", "The connection was lost.", { mayHaveRun: true });
 */
export interface TfaasErrorOptions {
  cause?: unknown;
  requestId?: string | undefined;
  mayHaveRun?: boolean | undefined;
}

/**
 * Every failure that tfaas reports. Its message names the cause and the next step.
 *
 * @example
 * try {
 *   await client.call("score", { income: 52_000 });
 * } catch (error) {
 *   if (error instanceof TfaasError && !error.mayHaveRun) retryLater();
 * }
 */
export class TfaasError extends Error {
  override readonly name = "TfaasError";
  readonly code: TfaasErrorCode;
  /** The enclave's id for the call, if it got that far. */
  readonly requestId: string | undefined;
  /** False only when it is certain that the request had no effect. */
  readonly mayHaveRun: boolean;
  /** Of a call that asked for one, and failed after it had reached its function. */
  declare readonly receipt?: Receipt | undefined;

  constructor(code: TfaasErrorCode, message: string, options: TfaasErrorOptions = {}) {
    super(message, options.cause === undefined ? undefined : { cause: options.cause });
    this.code = code;
    this.requestId = options.requestId;
    this.mayHaveRun = options.mayHaveRun ?? false;
  }
}

/** The words of anything thrown. Avoids `instanceof`, as Node's own errors come from another realm under Jest. */
export function reasonOf(thrown: unknown): string {
  const { message, code } = Object(thrown) as { message?: unknown; code?: unknown };
  return [message, code].find((text): text is string => typeof text === "string" && text !== "") ?? String(thrown);
}

/** Anything that tfaas did not foresee counts as `UNAVAILABLE`. */
export function asTfaasError(thrown: unknown): TfaasError {
  return thrown instanceof TfaasError ? thrown : new TfaasError("UNAVAILABLE", reasonOf(thrown), { cause: thrown });
}

/** The `code` of a system error, such as `ENOENT`. */
export function systemCodeOf(thrown: unknown): string | undefined {
  return (Object(thrown) as { code?: string }).code;
}
