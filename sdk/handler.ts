import type { Kv, Lease } from "./kv-types.js";

/**
 * A function's settings. It must be a literal, as the bundler reads it without running the code.
 *
 * @example
 * export const config = { name: "score", memoryMb: 256 } satisfies Config;
 */
export interface Config {
  /** Lower-case letters, digits and `-`, at most 63. Default: the file's stem. */
  name?: string;
  /** Whether anyone may call it. Default: only its owner and the holders of its tokens. */
  public?: boolean;
  /** An outside issuer whose JWTs may call it too. */
  jwt?: JwtConfig;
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
  /** Functions that `ctx.call` may reach: a name or id, which `@sha256:...` after it pins to one version. */
  calls?: readonly string[];
  /** When `scheduled` runs: minute, hour, day, month and weekday, in UTC, such as `"30 6 * * mon-fri"`. */
  crons?: readonly string[];
  /** Whether each call gets new globals, so that none sees what another left. Default: calls share them. */
  freshContext?: boolean;
  /** Whether to keep each call for `tfaas replay`, so that its provider can read it. Implies `freshContext`. */
  record?: boolean;
  /** `"provider"` runs only in a realm made for its provider, `"dedicated"` in one made for it. Default: `"shared"`. */
  tenancy?: "shared" | "provider" | "dedicated";
  /** `"hash"` seals `ctx.kv` to this code: no other version can read it, and nor can the owner. Default: `"name"`. */
  kvScope?: "name" | "hash";
  /** Names in a fetch handler's `env`, each a Workers KV namespace over its own part of `ctx.kv`. */
  kv?: readonly string[];
}

/**
 * An outside issuer, such as Auth0, Clerk or GitHub Actions.
 *
 * @example
 * const jwt: JwtConfig = { issuer: "https://id.example", audience: "score", jwks: "https://id.example/jwks.json" };
 */
export interface JwtConfig {
  /** What a JWT's `iss` must be, exactly. */
  issuer: string;
  /** What its `aud` must be or hold. Of a list, any one will do. */
  audience: string | readonly string[];
  /** The `https://` URL of the issuer's public keys, or the keys themselves, which the function's hash then covers. */
  jwks: string | { keys: readonly Record<string, unknown>[] };
}

/**
 * Whom the enclave admitted a call as.
 *
 * @example
 * export default (_: unknown, { caller }: Context) => (caller.kind === "jwt" ? caller.claims?.["email"] : null);
 */
export interface Caller {
  readonly kind: "owner" | "token" | "jwt" | "function" | "cron" | "anonymous";
  /** The provider's, the token's or the calling function's id, or a JWT's `sub`. */
  readonly id?: string;
  /** Of the token, or of the owner's key. */
  readonly label?: string;
  /** The calling function's, as `sha256:` and hex. */
  readonly hash?: string;
  /** All of a JWT's. */
  readonly claims?: Readonly<Record<string, unknown>>;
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
  /** Who is calling. */
  readonly caller: Caller;
  /** The secrets that its config names. */
  readonly secrets: Readonly<Record<string, string>>;
  /** Aborts when the caller leaves, or the call's time runs out. */
  readonly signal: AbortSignal;
  /** Keeps the instance running until `promise` settles, after the reply has left. `timeoutMs` covers that too. */
  waitUntil(promise: Promise<unknown>): void;
  /** Calls a function that `calls` lists, inside the enclave. It fails as `client.call` does, with a `code`. */
  call<Output = unknown>(
    nameOrId: string,
    input?: unknown,
    options?: {
      /** 64 random hex digits. Whoever is given them can check this hop's values in a receipt. Default: nobody can. */
      receiptSalt?: string;
    },
  ): Promise<Output>;
  /** Books this call's usage under a label of at most 128 bytes. The operator sees only a keyed hash of it. */
  tag(text: string): void;
  /** This function's state, which survives deploys. */
  readonly kv: Kv;
  /** Waits for the lease, and runs `work` as its only holder. After `ttlMs`, the writes of `work` to `kv` fail. */
  lease<Result>(name: string, ttlMs: number, work: (lease: Lease) => Result): Promise<Awaited<Result>>;
}

/**
 * The first argument of a `scheduled` handler.
 *
 * @example
 * export default { scheduled: ({ cron }: ScheduledController) => console.log(`due: ${cron}`) };
 */
export interface ScheduledController {
  readonly type: "scheduled";
  /** The one of its `crons` that is due, as the config spells it. */
  readonly cron: string;
  /** The due time, in milliseconds since 1970. A late run has its own, and not the present. */
  readonly scheduledTime: number;
  /** Does nothing, as no run is tried again. */
  noRetry(): void;
}
