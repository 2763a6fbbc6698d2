import type { Client } from "../../sdk/index.js";

/** A function that runs whatever `runnerOf` sends it. */
export const runnerSource = (config: object = {}): string => `
  export const config = ${JSON.stringify(config)};
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const codeOf = (promise) => promise.then(() => "ok", (error) => error.code ?? error.name);
  const AsyncFunction = (0, eval)("async () => {}").constructor;
  export default (body, ctx) => AsyncFunction("ctx", "kv", "sleep", "codeOf", body)(ctx, ctx.kv, sleep, codeOf);`;

/** Runs the body of an async function, which has `ctx`, `kv`, `sleep(ms)` and `codeOf(promise)`. */
export const runnerOf = (client: () => Client, name: string) => (body: string) => client().call(name, body);
