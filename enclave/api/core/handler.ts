// Loads the function's bundle, and finds its handler.
import { requireBuiltin } from "../node/builtins.js";
import { adaptLambda } from "../serve/lambda.js";
import { findScheduled, refuseCall } from "../serve/scheduled.js";
import { KvNamespace } from "../state/namespace.js";
import type { Call } from "./call.js";
import { Context } from "./context.js";
import { prepareForBundle } from "./engine.js";
import { readEnvironment } from "./manifest.js";

export type Exported = (...args: unknown[]) => unknown;

export interface Handler {
  /** Whether its input is a Request. */
  takesRequests: boolean;
  run: (input: unknown, call: Call) => unknown;
}

export interface Loaded extends Handler {
  exports: unknown;
}

export async function loadHandler(): Promise<Loaded> {
  prepareForBundle();
  const module = { exports: {} as unknown };
  natives.compileBundle()(module, module.exports, (id) => requireBuiltin(id));
  // With top-level `await`, the exports are a promise.
  const exports = await module.exports;
  return { ...adapt(exports), exports };
}

function adapt(exports: unknown): Handler {
  const named = Object(exports) as Record<string, unknown>;
  const plain = [exports, named.default].find(isFunction);
  if (plain) return { takesRequests: false, run: (input, call) => plain(input, new Context(call)) };
  if (isApp(named.default)) return adaptApp(named.default);
  const { handler, main } = named;
  if (isFunction(handler)) return { takesRequests: false, run: adaptLambda(handler) };
  if (isFunction(main)) return { takesRequests: false, run: (params = {}, call) => main(params, new Context(call)) };
  if (isApp(exports)) return adaptApp(exports);
  if (findScheduled(exports)) return { takesRequests: false, run: refuseCall };
  throw new TypeError("The function exports no handler: export a function, or `{ fetch }`, as its default");
}

/** The `env` of a Workers handler. */
export function readBindings(): Record<string, unknown> {
  const env: Record<string, unknown> = readEnvironment();
  for (const name of natives.readKvNamespaces()) env[name] = new KvNamespace(name);
  return env;
}

function adaptApp(app: { fetch: Exported }): Handler {
  const env = readBindings();
  return { takesRequests: true, run: (request, call) => app.fetch(request, env, new Context(call)) };
}

function isApp(value: unknown): value is { fetch: Exported } {
  return isFunction((value as { fetch?: unknown } | undefined)?.fetch);
}

function isFunction(value: unknown): value is Exported {
  return typeof value === "function";
}
