import { parse } from "node:path";
import type { Block } from "./pages.js";

const CODE = ["ts", "js", "sh"];

/** Each way to mark a block: in which languages, and with which further words. */
const KINDS: Record<string, { languages?: string[]; takes?: string[] }> = {
  deploy: { languages: ["ts", "js"], takes: ["input", "output"] },
  file: {},
  run: { languages: CODE, takes: ["fails", "until", "machine"] },
  output: { languages: ["text", "json"] },
  parse: { languages: ["sh"] },
  figure: { languages: ["text"] },
};

export const kindOf = ({ marks }: Block): string | undefined => Object.keys(marks)[0];

/** Why a block would go untested, if it would. */
export function faultOf(block: Block, blocks: Block[]): string | undefined {
  const [kind, ...words] = Object.keys(block.marks);
  if (kind === undefined || !(kind in KINDS)) return `is marked as none of ${Object.keys(KINDS).join(", ")}`;
  const { languages, takes = [] } = KINDS[kind];
  if (languages?.includes(block.language) === false) return `is marked ${kind}, which is for ${languages.join(", ")}`;
  const stray = words.find((word) => !takes.includes(word));
  if (stray !== undefined) return `is marked ${kind}, which takes no ${stray}`;
  const at = blocks.indexOf(block);
  if (kind === "output" && !blocks.slice(0, at).some((each) => kindOf(each) === "run")) return "follows no run";
  if (kind === "file" && !isUsed(block.marks.file, blocks.slice(at + 1))) return "is a file that no later block uses";
  return undefined;
}

function isUsed(file: string, later: Block[]): boolean {
  // Tools find tests and settings without being told.
  const isFoundUnasked = /\.(test|config)\.|^\.|^(package|tsconfig)\.json$/.test(file);
  const isRunAfter = later.some((block) => kindOf(block) === "run" || kindOf(block) === "deploy");
  return isRunAfter && (isFoundUnasked || later.some(({ code }) => code.includes(parse(file).name)));
}

/** Matches whole lines. `…` is any text within a line, or any lines if it stands alone. */
export function patternOf(shown: string): RegExp {
  const escaped = shown.trimEnd().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`^${escaped.replace(/^ *…\n/gm, "(?:.*\n)*").replaceAll("…", ".*")}$`, "m");
}
