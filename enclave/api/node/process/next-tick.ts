import { currentScope, enterScope, type Scope } from "../../core/scope.js";
import { expectFunction } from "../errors.js";

let ticks: { callback: (...args: unknown[]) => unknown; args: unknown[]; scope: Scope | undefined }[] = [];

export function nextTick(callback: unknown, ...args: unknown[]): void {
  expectFunction(callback, "callback");
  if (ticks.push({ callback, args, scope: currentScope() }) === 1) void Promise.resolve().then(runTicks);
}

function runTicks(): void {
  const due = ticks;
  ticks = [];
  for (const { callback, args, scope } of due) {
    enterScope(scope);
    try {
      callback(...args);
    } catch (error) {
      scope?.call?.fail(error);
    }
  }
}
