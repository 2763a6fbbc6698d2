import type { JwtConfig } from "./handler.js";

/**
 * A built function, as `bundle` from `tfaas/bundler` gives it.
 *
 * @example
 * await client.deploy([await bundle("score.ts")]);
 */
export interface Bundle {
  manifest: Uint8Array;
  code: Uint8Array;
  sourceMap: Uint8Array;
  needsV8For?: readonly string[];
}

/**
 * Where a deployed function is, and which code it runs.
 *
 * @example
 * const [{ id, hash }] = await client.deploy([await bundle("score.ts")]);
 */
export interface Deployment {
  name: string;
  /** `<provider>/<name>` */
  id: string;
  /** `sha256:` and 64 hex digits. */
  hash: string;
  /** For HTTPS callers. */
  url: string;
}

/**
 * One of the provider's functions.
 *
 * @example
 * const open = (await client.list()).filter((listed) => listed.public);
 */
export interface ListedFunction extends Deployment {
  public: boolean;
  /** ISO 8601, by the host's clock. */
  deployedAt: string;
}

/**
 * A function's hash, and the manifest that it covers.
 *
 * @example
 * const { hash, manifest } = await client.describe("score");
 */
export interface FunctionDescription {
  name: string;
  id: string;
  hash: string;
  manifest: {
    tfaasVersion: string;
    codeSha256: string;
    public: boolean;
    /** The outside issuer whose JWTs may call it. */
    jwt?: JwtConfig;
    memoryMb: number;
    cpuMs: number;
    timeoutMs: number;
    vars: Record<string, string>;
    /** The names of the secrets that it reads. */
    secrets: string[];
    /** The hosts that its `fetch` may reach, written as in its config. */
    egress: string[];
    /** The further roots that its `fetch` trusts, in PEM. */
    caCerts: string[];
    /** What its `ctx.call` may reach. With no hash, that is whatever code has the id at the time. */
    calls: { id: string; hash: string | null }[];
    /** When its `scheduled` handler runs. */
    crons: string[];
    freshContext: boolean;
    /** Whether its provider can read each call's input, and all that it observed. */
    record: boolean;
    /** `"hash"` if its state is sealed to this code. */
    kvScope: "name" | "hash";
    /** Its Workers KV namespaces. */
    kv: string[];
    tenancy: "shared" | "provider" | "dedicated";
    /** The npm packages with code in the bundle. */
    dependencies: { name: string; version: string }[];
  };
}
