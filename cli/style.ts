// Colour. Text cannot carry its own, since all text is made harmless on its way out: a style travels beside it.

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type Style = keyof typeof CODES;

/** What the command prints: plain text, text in a style, or a run of those. */
export type Text = string | { style: Style; text: string } | readonly Text[];

export const styled = (style: Style, text: string): Text => ({ style, text });

/** Follows no-color.org and force-color.org. As in Node, FORCE_COLOR wins, and its `0` and `false` mean none. */
export function usesColour(stream: { isTTY?: boolean }, env = process.env): boolean {
  const forced = env["FORCE_COLOR"];
  if (forced) return forced !== "0" && forced !== "false";
  return stream.isTTY === true && !env["NO_COLOR"] && env["TERM"] !== "dumb";
}

export const paint = (style: Style, text: string): string => `\x1b[${CODES[style]}m${text}\x1b[0m`;
