// Runs once, before the snapshot is taken. Every isolate pays for all that this leaves on the heap.
import { Call } from "./call.js";
import { installGlobals } from "./globals.js";
import { type Handler, loadHandler } from "./handler.js";
import { type Data, EventKind } from "./protocol.js";
import { failUnhandledRejections, trackRejection } from "./rejections.js";
import { currentScope, enterScope } from "./scope.js";
import { clearTimersOf, runDueTimer } from "./timers.js";

const { parse } = JSON;
let handler: Handler | undefined;
let loading: Promise<Handler> | undefined;

async function serve(call: Call, data: Data): Promise<void> {
  let input: unknown;
  try {
    input = typeof data !== "string" ? data : data === "" ? undefined : parse(data);
  } catch (error) {
    call.refuseInput((error as Error).message);
    return;
  }
  try {
    handler ??= await load();
    call.succeed(await handler(input, call));
  } catch (error) {
    call.fail(error);
  }
}

function load(): Promise<Handler> {
  // What a module starts belongs to no call.
  const scope = currentScope();
  enterScope(undefined);
  loading ??= loadHandler().finally(() => (loading = undefined));
  enterScope(scope);
  return loading;
}

natives.onEvent = (kind, id, text, data) => {
  if (kind === EventKind.Call) {
    const call = new Call(id, text);
    enterScope({ call });
    void serve(call, data);
  } else if (kind === EventKind.Wake) {
    runDueTimer();
  } else {
    const call = Call.find(id);
    if (call?.forget()) clearTimersOf(call);
  }
  enterScope(undefined);
};
natives.onRejection = trackRejection;
natives.afterRejections = failUnhandledRejections;

installGlobals();
