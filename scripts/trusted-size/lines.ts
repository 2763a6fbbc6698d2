import { readFileSync } from "node:fs";

export interface Count {
  files: number;
  lines: number;
}

const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\/\/.*|\/\*[^]*?\*\//g;

/** The lines of C, C++, TypeScript or protobuf that are neither blank nor comment. */
export function codeLines(text: string): number {
  const code = text.replace(STRING_OR_COMMENT, (match) => (match.startsWith("/") ? match.replace(/.+/g, "") : match));
  return code.match(/^.*\S/gm)?.length ?? 0;
}

export const countFiles = (files: string[]): Count =>
  totalOf(files.map((file) => ({ files: 1, lines: codeLines(readFileSync(file, "utf8")) })));

export const totalOf = (counts: Count[]): Count => ({
  files: counts.reduce((sum, { files }) => sum + files, 0),
  lines: counts.reduce((sum, { lines }) => sum + lines, 0),
});

/** Adds to `seen`, by file, the number of each line that a preprocessor's output has kept. */
export function notePreprocessed(output: string, seen: Map<string, Set<number>>): void {
  let lines = new Set<number>();
  let number = 0;
  for (const line of output.split("\n")) {
    const [, start, file] = /^# (\d+) "(.*)"/.exec(line) ?? [];
    if (file === undefined) {
      if (line.trim() !== "") lines.add(number);
      number++;
      continue;
    }
    lines = seen.get(file) ?? new Set();
    seen.set(file, lines);
    number = Number(start);
  }
}
