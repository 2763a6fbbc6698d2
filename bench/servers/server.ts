/** Something that serves functions over HTTPS on the loopback address. */
export interface Runtime<S extends Server = Server> {
  name: string;
  /** Stores functions, each the source of an expression such as `(input) => input`. Leaves nothing running. */
  install(functions: string[]): Promise<Installation<S>>;
}

export interface Installation<S extends Server = Server> {
  start(): Promise<S>;
}

export interface Server {
  /** One for each function. A POST of JSON is parsed and passed to it, and its result is sent back as JSON. */
  urls: string[];
  /** In PEM. */
  ca: string;
  /** Every process whose CPU and memory count. */
  pids: number[];
  stop: () => Promise<void>;
}
