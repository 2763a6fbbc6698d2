import type { Outcome } from "../testing/replay/outcome.js";
import type { ReplayedCall, ReplayReport } from "../testing/replay/replay.js";
import { oneLine, warn } from "./output.js";
import { styled, type Text } from "./style.js";

const MAX_CALLS_SHOWN = 20;
const WINDOW_LENGTH = 160;
const STYLES = { same: "green", different: "red", skipped: "yellow" } as const;

export function warnOfGaps({ secrets: { missing, different }, dropped }: ReplayReport): void {
  const unchecked = "What such calls sent out is not checked.";
  if (missing.length > 0) warn(`A stand-in took the place of ${missing.join(", ")}. ${unchecked} See --secrets.`);
  if (different.length > 0) warn(`Some calls had another value of ${different.join(", ")}. ${unchecked}`);
  if (dropped > 0) warn(`The record lacks ${countOf(dropped)}, which came faster than the host could store them.`);
}

/** Each call that is not the same, and a summary. `isWhole` shows every call, with all of its output. */
export function describeReplay(report: ReplayReport, isWhole: boolean): Text {
  const { calls, same, different, skipped, trimmed } = report;
  if (calls.length === 0) return "No call is recorded yet.";
  const having = (status: string) => calls.filter((call) => call.status === status);
  const notable = isWhole ? calls : [...having("different"), ...having("skipped")];
  const hiddenCount = notable.length - MAX_CALLS_SHOWN;
  return [
    notable.slice(0, MAX_CALLS_SHOWN).map((call) => describeCall(call, isWhole)),
    hiddenCount > 0 ? `and ${hiddenCount} more, which --json shows\n` : "",
    `${countOf(calls.length)}: ${same} same, ${different} different, ${skipped} skipped`,
    trimmed > 0 ? `. ${trimmed} older ones have made room for newer.` : "",
  ];
}

function describeCall({ status, requestId, startedAt, reason, recorded, replayed }: ReplayedCall, isWhole: boolean) {
  const [before, after] = [recorded, replayed].map((outcome) => outcome && textOf(outcome));
  let sharedLength = 0;
  while (before && sharedLength < before.length && before[sharedLength] === after?.[sharedLength]) sharedLength++;
  // Around the first difference.
  const start = before === after ? 0 : Math.max(0, sharedLength - WINDOW_LENGTH / 2);
  const cut = (text: string) =>
    isWhole || text.length <= WINDOW_LENGTH
      ? text
      : `${start > 0 ? "…" : ""}${text.slice(start, start + WINDOW_LENGTH)}${text.length > start + WINDOW_LENGTH ? "…" : ""}`;
  return [
    styled(STYLES[status], status),
    ` ${requestId} ${startedAt}${reason === undefined ? "" : `: ${oneLine(reason)}`}\n`,
    before === undefined ? "" : `  recorded ${oneLine(cut(before))}\n`,
    after === undefined ? "" : `  replayed ${oneLine(cut(after))}\n`,
  ];
}

function textOf({ output, error }: Outcome): string {
  const failure = error && [error.code, error.message].filter(Boolean).join(": ");
  return [output === undefined ? undefined : JSON.stringify(output), failure].filter(Boolean).join(", then ");
}

const countOf = (count: number) => `${count} call${count === 1 ? "" : "s"}`;
