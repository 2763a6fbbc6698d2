import type { AfterJson, SurvivesJson } from "./json-types.js";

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

type Callable = (...args: never[]) => unknown;
type App = { fetch: Callable };

/** A handler of any shape, or a module that exports one. */
export type AnyHandler = Callable | App | { default: Callable | App } | { handler: Callable } | { main: Callable };

/**
 * A deployed handler as its caller sees it: the same input, and its output after a trip through JSON.
 *
 * @example
 * const run: RemoteFunction<typeof score> = client.function<typeof score>("score");
 */
export type RemoteFunction<Handler extends AnyHandler> = Remote<Input<Called<Handler>>, Result<Called<Handler>>>;

type Remote<In, Out> = Method<In, Promise<Output<Out>>> & {
  /** `client.stream` for this function. */
  stream: Method<In, AsyncGenerator<Streamed<Out>, void>>;
};

type Method<In, Returned> = undefined extends In
  ? (input?: In, options?: CallOptions) => Returned
  : (input: In, options?: CallOptions) => Returned;

// In the order in which the enclave looks. A Request and a Response say nothing about their bodies.
type Called<Handler> = Handler extends Callable
  ? Handler
  : Handler extends { default: infer Default extends Callable | App }
    ? Called<Default>
    : Handler extends { handler: infer Lambda extends Callable }
      ? Lambda
      : Handler extends { main: infer Action extends Callable }
        ? Action
        : (input: unknown) => unknown;

type Input<Handler> = Handler extends (...args: infer Args) => unknown
  ? Args extends []
    ? undefined
    : Sent<Args[0]>
  : never;

type Sent<T> = unknown extends T
  ? unknown
  : T extends AsyncIterable<infer Item>
    ? AsyncIterable<SentValue<Item>> | ReadableStream<SentValue<Item>>
    : SentValue<T>;

type SentValue<T> = unknown extends T ? unknown : T extends Uint8Array ? Uint8Array : SurvivesJson<T>;

// A Lambda handler may answer through its third parameter.
type Result<Handler> = Handler extends (...args: infer Args) => infer Returned
  ? Args extends [unknown, unknown, (error: never, result: infer Answer) => unknown]
    ? Exclude<Answer | Awaited<Returned>, void>
    : Awaited<Returned>
  : never;

type Yielding<Item> = AsyncIterable<Item> | Generator<Item>;

type Output<T> = unknown extends T ? unknown : T extends Yielding<infer Item> ? Delivered<Item>[] : Streamed<T>;

type Streamed<T> = T extends Yielding<infer Item> ? Delivered<Item> : T extends Response ? unknown : Delivered<T>;

type Delivered<T> = unknown extends T ? unknown : T extends Uint8Array | ArrayBuffer ? Uint8Array : AfterJson<T>;
