import { type Call, now } from "../core/call.js";
import { Context } from "../core/context.js";
import type { Exported, Handler } from "../core/handler.js";
import { readManifest } from "../core/manifest.js";

/** AWS Lambda's shape: (event, context), and a callback if it takes one. */
export function adaptLambda(handler: Exported): Handler["run"] {
  const { name, memoryMb, timeoutMs } = readManifest();
  const contextOf = (call: Call) =>
    Object.assign(new Context(call), {
      awsRequestId: call.requestId,
      functionName: name,
      functionVersion: "$LATEST",
      memoryLimitInMB: String(memoryMb),
      getRemainingTimeInMillis: () => Math.max(0, call.startedAtMs + timeoutMs - now()),
    });
  if (handler.length < 3) return (event = {}, call) => handler(event, contextOf(call));
  return (event = {}, call) =>
    new Promise((resolve, reject) => {
      const result = handler(event, contextOf(call), (error: unknown, output: unknown) => {
        if (error === null || error === undefined) resolve(output);
        // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- Lambda takes any value
        else reject(error);
      });
      if (result instanceof Promise) result.then(resolve, reject);
    });
}
