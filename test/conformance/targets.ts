// The suites of this folder run on each engine, and hold both to the same behaviour.
import type { Engine } from "../../sdk/host/engine.js";
import { parseMode } from "../../sdk/host/mode.js";
import { useHost, type HostOptions, type TestHost } from "../support/host.js";

// Runs only the lean engine, in this mode.
const leanMode = process.env["TFAAS_LEAN_MODE"];

export const LEAN: HostOptions = { engine: "lean", mode: parseMode(leanMode || "emulated") };

/** Declares the tests once for each engine, with a host of its own that has these functions. */
export function onEachEngine(
  sources: Record<string, string>,
  declare: (host: TestHost, engine: Engine) => void,
  options: HostOptions = {},
): void {
  describe.each<Engine>(leanMode ? ["lean"] : ["v8", "lean"])("on %s", (engine) => {
    declare(useHost(sources, { ...options, ...(engine === "lean" ? LEAN : { engine }) }), engine);
  });
}

/** A function that runs the body of an async function that it is sent, which has `ctx` and `sleep(ms)`. */
export const evaluator = (config: object = {}): string => `
  export const config = ${JSON.stringify(config)};
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const AsyncFunction = (0, eval)("async () => {}").constructor;
  export default (body, ctx) => AsyncFunction("ctx", "sleep", body)(ctx, sleep);`;
