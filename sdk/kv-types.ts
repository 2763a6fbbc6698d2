/**
 * What both `ctx.kv` and a transaction offer. A key is at most 1 KiB of UTF-8. A value is JSON or a `Uint8Array`, of at
 * most 4 MiB.
 *
 * @example
 * const visit = (kv: KvOperations, page: string) => kv.increment(`visits/${page}`);
 */
export interface KvOperations {
  /** `undefined` if it is absent or has expired. */
  get<Value = unknown>(key: string): Promise<Value | undefined>;
  /** Without `ttlMs`, it stays until it is deleted. */
  set(key: string, value: unknown, options?: { ttlMs?: number | undefined }): Promise<void>;
  delete(key: string): Promise<void>;
  /** Keys in the order of their UTF-8 bytes. */
  list(options?: KvListOptions): Promise<KvPage>;
  /** Gives the new value. An absent key counts as 0, and a present one keeps its expiry. */
  increment(key: string, by?: number): Promise<number>;
}

/**
 * A function's state. A write is durable once its promise resolves.
 *
 * @example
 * export default (_: unknown, { kv }: Context) =>
 *   kv.transaction(async (tx) => tx.set("copy", await tx.get("original")));
 */
export interface Kv extends KvOperations {
  /** All of `work` takes effect at one instant, or none of it if it throws. It may run more than once. */
  transaction<Result>(work: (tx: KvOperations) => Result): Promise<Awaited<Result>>;
}

/**
 * Which page of keys to list.
 *
 * @example
 * await kv.list({ prefix: "user/", limit: 100, cursor: page.cursor });
 */
export interface KvListOptions {
  prefix?: string | undefined;
  /** A page has at most 1,000 keys, which is the default. */
  limit?: number | undefined;
  /** Of the page before. */
  cursor?: string | undefined;
}

/**
 * One page of keys.
 *
 * @example
 * const { keys, cursor }: KvPage = await kv.list();
 */
export interface KvPage {
  keys: string[];
  /** Absent on the last page. Any other may be short, or even empty. */
  cursor?: string;
}

/**
 * What the holder of a lease is given.
 *
 * @example
 * await ctx.lease("report", 5_000, ({ token }: Lease) => fetch(`https://db.example/report?fence=${token}`));
 */
export interface Lease {
  /** Higher than that of every earlier holder, so that other systems can refuse those too. */
  readonly token: number;
  /** As `ctx.kv`, but fenced by this lease wherever it is used. */
  readonly kv: Kv;
}
