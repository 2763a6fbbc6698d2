/** A closed loop of calls to a server's functions, each in turn. */
export interface Load {
  /** Bytes are sent as they are, and anything else as JSON. */
  input: unknown;
  /** What each call must give, or how to tell that from its function's index. */
  output: unknown;
  concurrency: number;
  /** It ends at the first of these two. */
  durationMs: number;
  calls?: number;
  /** Each call has a new connection. */
  reconnects?: boolean;
}

export interface LoadResult {
  /** One for each call that was answered. */
  latenciesUs: number[];
  seconds: number;
}
