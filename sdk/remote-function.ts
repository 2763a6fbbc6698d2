/**
 * Options for one call.
 *
 * @example
 * await client.call("score", input, { hash: "sha256:9f86…", timeoutMs: 2_000 });
 */
export interface CallOptions {
  /** The code that must serve the call, or `"any"`. Default: the lock's hashes. Another provider's remote function needs one. */
  hash?: string | undefined;
  /** Gives up the call when it aborts. */
  signal?: AbortSignal | undefined;
  /** Gives up the call, with `TIMEOUT`, after this long. */
  timeoutMs?: number | undefined;
}

/**
 * Options for `client.fetch`: those of the standard `fetch` that describe a request, and those of a call.
 *
 * @example
 * await client.fetch("app", "/upload", { method: "PUT", body: createReadStream("big.csv"), timeoutMs: 60_000 });
 */
export interface FetchOptions extends Omit<RequestInit, "body">, Omit<CallOptions, "signal"> {
  body?: RequestInit["body"] | AsyncIterable<Uint8Array | string>;
}

export type AnyHandler = (...args: never[]) => unknown;

/**
 * A deployed handler as its caller sees it: the same input, and its output after a trip through JSON.
 *
 * @example
 * const run: RemoteFunction<typeof score> = client.function<typeof score>("score");
 */
export type RemoteFunction<Handler extends AnyHandler> = Method<Handler, Promise<Output<Result<Handler>>>> & {
  /** `client.stream` for this function. */
  stream: Method<Handler, AsyncGenerator<Streamed<Result<Handler>>, void>>;
};

type Method<Handler extends AnyHandler, Returned> =
  undefined extends Input<Handler>
    ? (input?: Input<Handler>, options?: CallOptions) => Returned
    : (input: Input<Handler>, options?: CallOptions) => Returned;

type Input<Handler extends AnyHandler> = Parameters<Handler> extends [] ? undefined : Sent<Parameters<Handler>[0]>;

type Sent<T> = T extends AsyncIterable<infer Item> ? AsyncIterable<Item> | ReadableStream<Item> : T;

type Result<Handler extends AnyHandler> = Awaited<ReturnType<Handler>>;

type Output<T> = T extends AsyncIterable<infer Item> ? Delivered<Item>[] : Streamed<T>;

// A Response's type says nothing about its body.
type Streamed<T> = T extends AsyncIterable<infer Item> ? Delivered<Item> : T extends Response ? unknown : Delivered<T>;

type Delivered<T> = T extends Uint8Array ? Uint8Array : T extends void ? null : AfterJson<T>;

type AfterJson<T> = T extends { toJSON(): infer Json }
  ? Json
  : T extends AnyHandler
    ? undefined
    : T extends object
      ? { [Key in keyof T]: AfterJson<T[Key]> }
      : T;
