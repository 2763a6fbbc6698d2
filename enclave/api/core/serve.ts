// One call, from its event to its result. JSON in and out needs nothing but this folder.
import { readPlainInput } from "../serve/plain-input.js";
import { toRequest } from "../serve/request.js";
import { sendResponse } from "../serve/response.js";
import { runScheduled } from "../serve/scheduled.js";
import { readValues, sendValues } from "../serve/values.js";
import type { Call } from "./call.js";
import { type Loaded, loadHandler, readBindings } from "./handler.js";
import { decodeInput, encodeOutput } from "./json.js";
import type { Data } from "./protocol.js";
import { refusalIfExposed } from "./refusal.js";
import { currentScope, enterScope } from "./scope.js";

// How the line of a caller of that kind starts. See ../serve/caller.ts.
const cronKind = "5";

let handler: Loaded | undefined;
let loading: Promise<Loaded> | undefined;

/**
 * @param head - For an HTTP request, the lines of its method, target and headers.
 * @param input - All of it, or `undefined` if it is yet to be read from the call.
 */
export async function serve(call: Call, head: string | undefined, input: Data | undefined): Promise<void> {
  try {
    const { takesRequests, run, exports } = (handler ??= await load());
    if (call.callerLine.startsWith(cronKind)) {
      await runScheduled(exports, decodeInput(input ?? ""), readBindings(), call);
      return;
    }
    let argument: unknown;
    if (takesRequests) argument = toRequest(call, head, input);
    else if (head === undefined) argument = input === undefined ? readValues(call) : decodeInput(input);
    else if (typeof input === "string" && head.startsWith("POST\n/\n")) argument = decodeInput(input);
    else argument = decodeInput(await readPlainInput(call, head, input));

    const output = await run(argument, call);
    if (takesRequests || tagOf(output) === "Response") await sendResponse(call, head, output);
    else if (isAsyncIterable(output)) await sendValues(call, head !== undefined, output);
    else if (tagOf(output) === "Generator") await sendValues(call, head !== undefined, asAsync(output as Generator));
    else call.end(encodeOutput(output));
  } catch (error) {
    call.fail(refusalIfExposed(error));
  }
}

function load(): Promise<Loaded> {
  // What a module starts belongs to no call.
  const scope = currentScope();
  enterScope(undefined);
  loading ??= loadHandler().finally(() => (loading = undefined));
  enterScope(scope);
  return loading;
}

// Naming a class such as Response would load it.
function tagOf(value: unknown): unknown {
  return (value as { [Symbol.toStringTag]?: unknown } | undefined)?.[Symbol.toStringTag];
}

async function* asAsync(values: Generator): AsyncGenerator {
  yield* values;
}

function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}
