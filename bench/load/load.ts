/** A closed loop of identical calls to a server's first function. */
export interface Load {
  input: unknown;
  /** What each call must give. */
  output: unknown;
  concurrency: number;
  durationMs: number;
}

export interface LoadResult {
  /** One for each call that was answered. */
  latenciesUs: number[];
  seconds: number;
}
