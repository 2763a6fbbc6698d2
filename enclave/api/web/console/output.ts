// The way from a function to its log. Past a limit nothing is even formatted, so a flood costs little.
import { type Call, now } from "../../core/call.js";
import { describeThrown } from "../../core/describe-thrown.js";
import { EffectKind } from "../../core/protocol.js";
import { currentScope } from "../../core/scope.js";

/** The values of LogLevel in proto/tfaas/logs.proto. */
export enum Level {
  Debug,
  Log,
  Info,
  Warn,
  Error,
}

/** `compose` is called only if the entry has room. */
export type Write = (level: Level, compose: () => string) => void;

// Short enough for the engine's 64 KiB, at three bytes a character.
const maxEntryLength = 16_000;
const maxCallLength = 256_000;
// So that empty entries count too.
const entryCost = 50;

const spent = new WeakMap<object, number>();
// What belongs to no call shares an allowance for as long as the clock stands still.
let moment = { timeMs: 0 };

/** Adds an entry, for the call that is running. */
export function log(level: Level, compose: () => string): void {
  logFor(currentScope()?.call, level, compose);
}

/** For an error that fails no call: there is none, or it has been answered. */
export function logUncaught(thrown: unknown, call: Call | undefined): void {
  logFor(call, Level.Error, () => {
    const { message, stack } = describeThrown(thrown);
    const frames = stack.split("\n").filter((line) => line.startsWith("    at "));
    return [`Uncaught ${message}`, ...frames].join("\n");
  });
}

function logFor(call: Call | undefined, level: Level, compose: () => string): void {
  if (!call && moment.timeMs !== now()) moment = { timeMs: now() };
  const account = call ?? moment;
  const requestId = call?.requestId ?? "";
  const before = spent.get(account) ?? 0;
  if (before === Infinity) return;
  if (before >= maxCallLength) {
    spent.set(account, Infinity);
    const notice = `[dropped: the rest of what ${call ? "this call" : "this step"} logs, as it is past 256,000 characters]`;
    natives.emit(EffectKind.Log, 0, Level.Warn, requestId, notice);
    return;
  }
  const message = truncate(compose());
  // Read again, as composing can log too.
  spent.set(account, (spent.get(account) ?? 0) + message.length + entryCost);
  natives.emit(EffectKind.Log, 0, level, requestId, message);
}

function truncate(text: string): string {
  if (text.length <= maxEntryLength) return text;
  return `${text.slice(0, maxEntryLength)}... [truncated: ${String(text.length - maxEntryLength)} more characters]`;
}
