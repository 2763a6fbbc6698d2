// What the three commands that sum usage reports share: their options, and the table, CSV or JSON that they print.
import { Option, type Command } from "commander";
import { parseTime } from "../sdk/attestation/periods.js";
import { TfaasError } from "../sdk/errors.js";
import type { Period, Usage, UsageRow } from "../sdk/usage/totals.js";
import { note, oneLine, printResult, table, warn } from "./output.js";
import { styled } from "./style.js";
import { UsageError } from "./usage.js";

const HOUR_MS = 3_600_000;
const MAX_FLAWS_SHOWN = 10;
const FIGURES = ["calls", "computeMs", "peakMemoryBytes", "memoryMbSeconds", "bytesIn", "bytesOut"] as const;

export interface UsageOptions extends Period {
  csv?: boolean;
  skipFlaws?: boolean;
}

export function addUsageOptions(command: Command): Command {
  return command
    .addOption(hourOption("--since", "from this day or hour, such as 2026-12-01 or 2026-12-01T09:00:00Z"))
    .addOption(hourOption("--until", "up to this day or hour, and not into it"))
    .option("--csv", "print CSV")
    .option("--skip-flaws", "sum the reports that are sound, and only warn of the rest")
    .hook("preAction", () => {
      const { since, until, csv, json } = command.optsWithGlobals<UsageOptions & { json?: boolean }>();
      if (csv && json) throw new UsageError("--csv and --json are two formats. Give one.");
      if (since && until && since >= until) throw new UsageError("--since must be before --until.");
    });
}

function hourOption(flag: string, description: string): Option {
  return new Option(`${flag} <time>`, description).argParser((text) => {
    const time = parseTime(text);
    if (time && time.getTime() % HOUR_MS === 0) return time;
    throw new UsageError(
      `${flag} "${text}" is not a day or a whole hour of UTC, which is as fine as reports are. ` +
        "Write it as 2026-12-01 or 2026-12-01T09:00:00Z.",
    );
  });
}

export function printUsage(command: Command, usage: Usage, { csv, skipFlaws }: UsageOptions): void {
  const { flaws, rows } = usage;
  const shown = flaws.slice(0, MAX_FLAWS_SHOWN);
  if (flaws.length > shown.length) shown.push(`And ${flaws.length - shown.length} more.`);
  if (flaws.length > 0 && !skipFlaws) {
    const nextStep = "Do not settle a bill on them. --skip-flaws sums those that are sound.";
    throw new TfaasError("INTEGRITY", `The usage reports do not check out:\n  ${shown.join("\n  ")}\n${nextStep}`);
  }
  shown.forEach(warn);
  // CSV has no place for them, and must not pass for more than the table does.
  if (csv && rows.length > 0) note(footnotes(usage, "computeMs and memoryMbSeconds are by"));
  if (csv) printResult(command, usage, toCsv(rows));
  else if (rows.length === 0) printResult(command, usage, "No usage was reported.");
  else printResult(command, usage, [toTable(rows), "\n\n", styled("dim", footnotes(usage, "* By"))]);
}

function toTable(rows: UsageRow[]): string {
  const providerColumn = (text: string) => (rows.some((row) => row.function === row.functionHash) ? [text] : []);
  const heads = ["FUNCTION", "TAG", "CALLS", "COMPUTE MS*", "PEAK MB", "MB-SECONDS*", "BYTES IN", "BYTES OUT"];
  const cells = rows.map((row) => [
    ...providerColumn(row.provider),
    row.function,
    // In quotes, so that no tag can pass for one of the other two.
    row.hasExcessTags ? "(too many tags)" : row.tag === null ? "-" : JSON.stringify(row.tag),
    String(row.calls),
    row.computeMs.toFixed(1),
    (row.peakMemoryBytes / 2 ** 20).toFixed(1),
    row.memoryMbSeconds.toFixed(3),
    String(row.bytesIn),
    String(row.bytesOut),
  ]);
  return table([[...providerColumn("PROVIDER"), ...heads], ...cells]);
}

function footnotes({ reports, from, to, mode, computeClock }: Usage, timesAreBy: string): string {
  const clock = computeClock === "host-wall" ? "clock, waits for a core included" : "CPU clock";
  return [
    `Checked ${reports} signed ${reports === 1 ? "report" : "reports"}, from ${String(from)} to ${String(to)}.`,
    `${timesAreBy} the operator's ${clock}. A dishonest one can inflate these, up to cpuMs for each call.`,
    ...(mode === "sgx" ? [] : ["The host is emulated, so its operator could have written any of this."]),
  ].join("\n");
}

function toCsv(rows: UsageRow[]): string {
  const lines = rows.map((row) => [
    ...[row.provider, row.function, row.tag ?? ""].map(csvText),
    row.hasExcessTags,
    ...FIGURES.map((figure) => row[figure]),
  ]);
  const heads = ["provider", "function", "tag", "hasExcessTags", ...FIGURES];
  return [heads, ...lines].map((cells) => cells.join(",")).join("\n");
}

// A spreadsheet runs a cell that starts like a formula, quoted or not.
function csvText(text: string): string {
  const guard = /^['\t\r]|^\s*[=+\-@＝＋－＠]/.test(text) ? "'" : "";
  return `"${guard}${oneLine(text).replaceAll('"', '""')}"`;
}
