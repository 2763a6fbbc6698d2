/**
 * A function's settings. It must be a literal, as the bundler reads it without running the code.
 *
 * @example
 * export const config = { name: "score", memoryMb: 256 } satisfies Config;
 */
export interface Config {
  /** Lower-case letters, digits and `-`, at most 63. Default: the file's stem. */
  name?: string;
  /** Whether anyone may call it. Default: only its owner. */
  public?: boolean;
  /** Memory per instance. Default: 128. */
  memoryMb?: number;
  /** CPU time per call. Default: 10,000. */
  cpuMs?: number;
  /** Wall time per call. Default: 30,000. */
  timeoutMs?: number;
  /** Strings that are not secret, found in `process.env`. */
  vars?: Record<string, string>;
  /** The names of the secrets that it may read, in `ctx.secrets` and `process.env`. `tfaas secret set` sets one. */
  secrets?: readonly string[];
  /** Hosts that `fetch` may reach: `name`, `*.name`, `name:port` or an IP address. TLS unless written `http://name`. */
  egress?: readonly string[];
  /** Further roots for `fetch`, as PEM certificates. */
  caCerts?: readonly string[];
  /** Whether each call gets new globals, so that none sees what another left. Default: calls share them. */
  freshContext?: boolean;
  /** Whether to keep each call for `tfaas replay`, so that its provider can read it. Implies `freshContext`. */
  record?: boolean;
  /** `"provider"` runs only in a realm made for its provider, `"dedicated"` in one made for it. Default: `"shared"`. */
  tenancy?: "shared" | "provider" | "dedicated";
}

/**
 * A handler's second argument.
 *
 * @example
 * export default (input: unknown, ctx: Context) => ({ handledAs: ctx.requestId });
 */
export interface Context {
  /** The id that the caller also sees, in errors and in the `Tfaas-Request-Id` header. */
  readonly requestId: string;
  /** The secrets that its config names. */
  readonly secrets: Readonly<Record<string, string>>;
  /** Aborts when the caller leaves, or the call's time runs out. */
  readonly signal: AbortSignal;
  /** Keeps the instance running until `promise` settles, after the reply has left. `timeoutMs` covers that too. */
  waitUntil(promise: Promise<unknown>): void;
}
