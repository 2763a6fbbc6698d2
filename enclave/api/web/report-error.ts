import { currentScope } from "../core/scope.js";

/** An error that nobody can catch, such as one that a listener throws, fails the call that is running. */
export function reportError(error: unknown): void {
  currentScope()?.call?.fail(error);
}
