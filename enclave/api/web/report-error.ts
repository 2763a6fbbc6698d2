import { describeThrown } from "../core/describe-thrown.js";
import { currentScope } from "../core/scope.js";
import { logUncaught } from "./console/output.js";
import { ErrorEvent } from "./events/error-event.js";
import { fireGlobalEvent } from "./events/global.js";
import { expectArguments } from "./webidl.js";

let isReporting = false;

/** An error that nobody can catch fails the call that is running, unless an "error" listener cancels it. */
export function reportError(error: unknown): void {
  expectArguments(arguments.length, 1);
  // An error in an "error" listener is not offered to that listener again.
  if (!isReporting && !isUnhandled(error)) return;
  const call = currentScope()?.call;
  if (call) call.fail(error);
  else logUncaught(error, undefined);
}

function isUnhandled(error: unknown): boolean {
  const { message } = describeThrown(error);
  isReporting = true;
  try {
    return fireGlobalEvent(new ErrorEvent("error", { cancelable: true, message, error }));
  } finally {
    isReporting = false;
  }
}
