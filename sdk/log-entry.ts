import type { TfaasErrorCode } from "./errors.js";

/**
 * One thing that a function logged, or that happened to it. Positions in it are already those of its source.
 *
 * @example
 * for await (const { level, message } of client.logs("score")) console.log(level, message);
 */
export interface LogEntry {
  /** In ISO form, by the host's clock. */
  time: string;
  /** The method of `console`. A failed call is an `error`. */
  level: "debug" | "log" | "info" | "warn" | "error";
  /** Absent for what belongs to no call, such as a module's start. */
  requestId?: string;
  /** Only in tfaas's own entries: the code that a call failed with, or `DROPPED` or `INTEGRITY` for a gap in the log. */
  code?: TfaasErrorCode | "DROPPED";
  /** As it was logged, control characters included. */
  message: string;
  /** The frames of the error that failed a call. */
  stack?: string;
  /** Of the version that ran. Empty in an entry about a gap. */
  hash: string;
  /** For `after`. */
  cursor: string;
}

/**
 * Which entries `client.logs` gives.
 *
 * @example
 * client.logs("score", { follow: true, signal: AbortSignal.timeout(60_000) });
 */
export interface LogOptions {
  /** Go on with each new entry, across redeploys and restarts, until `signal` aborts or the loop is left. */
  follow?: boolean | undefined;
  /** Ends a follow without an error, and fails any other read. */
  signal?: AbortSignal | undefined;
  /** Start after this entry, or the one with this cursor, and not with the oldest. */
  after?: string | Pick<LogEntry, "cursor"> | undefined;
}
