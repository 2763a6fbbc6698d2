// Loads the function's bundle, and gives each shape of handler one form.
import { requireBuiltin } from "../node/builtins.js";
import { type Call, now } from "./call.js";
import { type Manifest, readManifest } from "./manifest.js";

export type Handler = (input: unknown, call: Call) => unknown;
type Exported = (...args: unknown[]) => unknown;

export async function loadHandler(): Promise<Handler> {
  const module = { exports: {} as unknown };
  natives.compileBundle()(module, module.exports, (id) => requireBuiltin(id));
  // With top-level `await`, the exports are a promise.
  return adapt(await module.exports, readManifest());
}

function adapt(exports: unknown, manifest: Manifest): Handler {
  const named = Object(exports) as Record<string, unknown>;
  const plain = [exports, named.default].find(isFunction);
  if (plain) return (input, { requestId }) => plain(input, { requestId });
  const { handler, main } = named;
  if (isFunction(handler)) return (event = {}, call) => callLambda(handler, event, lambdaContext(call, manifest));
  if (isFunction(main)) return (params = {}) => main(params);
  throw new TypeError("The function exports no handler: export a function as `default`, `handler` or `main`");
}

function callLambda(handler: Exported, event: unknown, context: unknown): unknown {
  if (handler.length < 3) return handler(event, context);
  return new Promise((resolve, reject: (error: unknown) => void) => {
    const result = handler(event, context, (error: unknown, output: unknown) => {
      if (error === null || error === undefined) resolve(output);
      else reject(error);
    });
    if (result instanceof Promise) result.then(resolve, reject);
  });
}

function lambdaContext({ requestId, startedAtMs }: Call, { name, memoryMb, timeoutMs }: Manifest): unknown {
  return {
    requestId,
    awsRequestId: requestId,
    functionName: name,
    functionVersion: "$LATEST",
    memoryLimitInMB: String(memoryMb),
    getRemainingTimeInMillis: () => Math.max(0, startedAtMs + timeoutMs - now()),
  };
}

function isFunction(value: unknown): value is Exported {
  return typeof value === "function";
}
