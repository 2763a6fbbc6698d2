/** Stands in a source for each copy's index, so that no server can share code between two functions. */
export const VARIANT = "@variant@";

/** An expression such as `(input) => input`, or a module. An app's default export is `{ fetch }`. */
export type Source = string | { file: string; isApp?: boolean };

/** Something that serves functions over HTTPS on the loopback address. */
export interface Runtime<S extends Server = Server> {
  name: string;
  /** Whether it has loaded its functions by the time that it listens. If not, each loads at its first call. */
  loadsAtStart: boolean;
  /** Stores copies of a function. Leaves nothing running. */
  install(source: Source, count?: number): Promise<Installation<S>>;
}

export interface Installation<S extends Server = Server> {
  start(): Promise<S>;
}

export interface Server {
  /** One for each function. Unless that is an app, it gets a POST's JSON, parsed, and its result is sent as JSON. */
  urls: string[];
  /** In PEM. */
  ca: string;
  /** Every process whose CPU and memory count. */
  pids: number[];
  stop: () => Promise<void>;
}
