// All that the command prints passes through here, since much of it is a function's or a host's own words.
import type { Command } from "commander";

// Control characters but newline and tab, and the marks that reorder text.
const UNSAFE = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;

/** Spells out whatever could drive a terminal. The spelling is JSON's, so JSON keeps its meaning. */
export function harmless(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${harmless(JSON.stringify(value, null, process.stdout.isTTY ? 2 : 0))}\n`);
}

/** A command's result: `value` with --json, otherwise `text`. */
export function printResult(command: Command, value: unknown, text: string): void {
  if (command.optsWithGlobals<{ json?: boolean }>().json) printJson(value);
  else process.stdout.write(`${harmless(text)}\n`);
}

/** Progress, warnings and errors. */
export function note(text: string): void {
  process.stderr.write(`${harmless(text)}\n`);
}

/** Aligned columns. A cell cannot break out of its row. */
export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map((cell) => harmless(cell).replaceAll("\n", "\\n")));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return cells.map((row) => line(row).trimEnd()).join("\n");
}
