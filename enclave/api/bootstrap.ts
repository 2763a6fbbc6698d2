// Runs once, before the snapshot is taken. Every isolate pays for all that this leaves on the heap.
import { Call } from "./call.js";
import { type Handler, loadHandler, process } from "./handler.js";
import { type Data, EventKind } from "./protocol.js";
import { failUnhandledRejections, trackRejection } from "./rejections.js";
import { clearTimersOf, runDueTimer, timerGlobals } from "./timers.js";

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
  const call = Call.current();
  Call.enter(undefined);
  loading ??= loadHandler().finally(() => (loading = undefined));
  Call.enter(call);
  return loading;
}

natives.onEvent = (kind, id, text, data) => {
  if (kind === EventKind.Call) {
    const call = new Call(id, text);
    Call.enter(call);
    void serve(call, data);
  } else if (kind === EventKind.Wake) {
    runDueTimer();
  } else {
    const call = Call.find(id);
    if (call?.forget()) clearTimersOf(call);
  }
  Call.enter(undefined);
};
natives.onRejection = trackRejection;
natives.afterRejections = failUnhandledRejections;

Object.assign(globalThis, timerGlobals, { global: globalThis, self: globalThis, process });
// It would wait on a list that all isolates share, and on a timer that no scheduler sees.
Reflect.deleteProperty(Atomics, "waitAsync");
