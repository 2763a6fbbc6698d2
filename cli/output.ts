// All that the command prints passes through here, since much of it is a function's or a host's own words.
import type { Command } from "commander";
import { paint, styled, usesColour, type Text } from "./style.js";

const SPINNER_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const SPINNER_FRAME_MS = 100;
const ERASE_LINE = "\r\x1b[K";

// Control characters but newline and tab, and the marks that reorder text.
const UNSAFE = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;

/** Spells out whatever could drive a terminal. The spelling is JSON's, so JSON keeps its meaning. */
export function harmless(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function printJson(value: unknown): void {
  printLine(JSON.stringify(value, null, process.stdout.isTTY ? 2 : 0));
}

/** A command's result: `value` with --json, otherwise `text`. */
export function printResult(command: Command, value: unknown, text: Text): void {
  if (command.optsWithGlobals<{ json?: boolean }>().json) printJson(value);
  else printLine(text);
}

/** One of many results, from a command that goes on running. */
export function printLine(text: Text): void {
  writeLine(process.stdout, text);
}

/** Anything that is not a result. */
export function note(text: Text): void {
  writeLine(process.stderr, text);
}

export function warn(text: string): void {
  note([styled("yellow", "warning:"), " ", text]);
}

let isSpinning = false;
const canSpin = () => process.stderr.isTTY && process.env["TERM"] !== "dumb" && !isSpinning;

/** Says what the command is waiting for: on a terminal with a spinner, which leaves no trace, and elsewhere in a line. */
export function withProgress<T>(label: string, work: () => Promise<T>): Promise<T> {
  if (!canSpin()) note(label);
  return whileWaiting(label, work);
}

/** The spinner alone, for a step that is usually quick, and so not worth a line in a log. */
export async function whileWaiting<T>(label: string, work: () => Promise<T>): Promise<T> {
  if (!canSpin()) return work();
  const { stderr } = process;
  const startedMs = Date.now();
  const draw = () => {
    const elapsedMs = Date.now() - startedMs;
    const frame = SPINNER_FRAMES.charAt((elapsedMs / SPINNER_FRAME_MS) % SPINNER_FRAMES.length);
    const line = `${frame} ${oneLine(label)}${elapsedMs < 2000 ? "" : ` (${Math.floor(elapsedMs / 1000)} s)`}`;
    // A line that wrapped could not be erased.
    stderr.write(ERASE_LINE + line.slice(0, (stderr.columns || 80) - 1));
  };
  isSpinning = true;
  draw();
  const timer = setInterval(draw, SPINNER_FRAME_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(timer);
    isSpinning = false;
    stderr.write(ERASE_LINE);
  }
}

/** Aligned columns. A cell cannot break out of its row. */
export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return cells.map((row) => line(row).trimEnd()).join("\n");
}

/** For another's words within a line of ours, so that they cannot pass for further lines. */
export function oneLine(text: string): string {
  return harmless(text).replaceAll("\n", "\\n");
}

function writeLine(stream: NodeJS.WriteStream, text: Text): void {
  if (isSpinning) process.stderr.write(ERASE_LINE);
  stream.write(`${render(text, usesColour(stream))}\n`);
}

function render(text: Text, isColoured: boolean): string {
  if (typeof text === "string") return harmless(text);
  if (!("style" in text)) return text.map((part) => render(part, isColoured)).join("");
  return isColoured ? paint(text.style, harmless(text.text)) : harmless(text.text);
}
