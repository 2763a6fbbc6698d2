/**
 * Options for one call.
 *
 * @example
 * await client.call("score", input, { hash: "sha256:9f86…", timeoutMs: 2_000 });
 */
export interface CallOptions {
  /** The code that must serve the call, or `"any"`. Required for another provider's function on a remote host. */
  hash?: string | undefined;
  /** Gives up the call when it aborts. */
  signal?: AbortSignal | undefined;
  /** Gives up the call, with `TIMEOUT`, after this long. */
  timeoutMs?: number | undefined;
}

export type AnyHandler = (...args: never[]) => unknown;

/**
 * A deployed handler as its caller sees it: the same input, and its output after a trip through JSON.
 *
 * @example
 * const run: RemoteFunction<typeof score> = client.function<typeof score>("score");
 */
export type RemoteFunction<Handler extends AnyHandler> =
  undefined extends Input<Handler>
    ? (input?: Input<Handler>, options?: CallOptions) => Promise<Output<Handler>>
    : (input: Input<Handler>, options?: CallOptions) => Promise<Output<Handler>>;

type Input<Handler extends AnyHandler> = Parameters<Handler> extends [] ? undefined : Parameters<Handler>[0];

type Output<Handler extends AnyHandler> = Delivered<Awaited<ReturnType<Handler>>>;

type Delivered<T> = T extends Uint8Array ? Uint8Array : T extends void ? null : AfterJson<T>;

type AfterJson<T> = T extends { toJSON(): infer Json }
  ? Json
  : T extends AnyHandler
    ? undefined
    : T extends object
      ? { [Key in keyof T]: AfterJson<T[Key]> }
      : T;
