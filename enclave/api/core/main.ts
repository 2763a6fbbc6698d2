// Runs before V8's snapshot is taken, or as a lean instance starts. Each pays for all that this folder leaves on the heap.
import { Call } from "./call.js";
import { prepareEngine } from "./engine.js";
import { exchanges } from "./exchange.js";
import { EventKind } from "./protocol.js";
import { failUnhandledRejections, trackRejection } from "./rejections.js";
import { enterScope } from "./scope.js";
import { serve } from "./serve.js";
import { clearTimersOf, runDueTimer } from "./timers.js";

const requestIdLength = 32;

natives.onEvent = (kind, id, number, text, data) => {
  if (kind === EventKind.Call || kind === EventKind.Request) {
    const lineEnd = kind === EventKind.Request ? text.indexOf("\n", requestIdLength) : text.length;
    const call = new Call(id, text.slice(0, requestIdLength), text.slice(requestIdLength, lineEnd));
    call.hasOpenInput = number === 0;
    enterScope({ call });
    const head = kind === EventKind.Request ? text.slice(lineEnd + 1) : undefined;
    void serve(call, head, call.hasOpenInput ? undefined : data);
  } else if (kind === EventKind.Wake) {
    runDueTimer();
  } else {
    const exchange = exchanges.get(id);
    const call = exchange instanceof Call ? exchange : undefined;
    enterScope({ call });
    if (call && kind === EventKind.Expire) clearTimersOf(call);
    exchange?.onEvent(kind, number, text, data);
  }
  enterScope(undefined);
};
// Wrapped, as to name these would load them.
natives.onRejection = (promise, isUnhandled, reason) => {
  trackRejection(promise, isUnhandled, reason);
};
natives.afterRejections = () => {
  failUnhandledRejections();
};

prepareEngine();
