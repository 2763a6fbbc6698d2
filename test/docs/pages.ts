// The manual's pages, as GitHub reads them. docs/developing.md says how their samples are marked.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { packageRoot } from "../../shared/package-root.js";

export interface Block {
  line: number;
  language: string;
  /** The words after the language. One with no `=` has the value "". */
  marks: Record<string, string>;
  code: string;
}

export interface Page {
  /** From the repository's root. */
  path: string;
  blocks: Block[];
  links: string[];
  anchors: string[];
}

// With HTML off, a block inside a comment is found like any other.
const markdown = new MarkdownIt({ html: false });

export function parsePage(path: string, text: string): Page {
  const tokens = markdown.parse(text, {});
  const blocks = tokens
    .filter(({ type }) => type === "fence" || type === "code_block")
    .map(({ map, info, content }) => ({ line: map[0] + 1, code: content, ...parseInfo(info) }));
  const links = tokens
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []);
  const headings = tokens
    .filter((_token, index) => tokens[index - 1]?.type === "heading_open")
    .map(({ children }) => children.map(({ content }) => content).join(""));
  return { path, blocks, links, anchors: headings.map(anchorOf) };
}

function parseInfo(info: string) {
  const [language = "", ...words] = info.match(/(?:[^\s']|'[^']*')+/g) ?? [];
  const pairs = words.map((word) => /^([^=]*)=?'?(.*?)'?$/.exec(word).slice(1));
  return { language, marks: Object.fromEntries(pairs) };
}

const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

const pagesIn = (folder: string, recursive: boolean) =>
  readdirSync(join(packageRoot, folder), { recursive, encoding: "utf8" })
    .filter((name) => name.endsWith(".md") && !name.includes("node_modules"))
    .map((name) => join(folder, name));

export const PAGES = [...pagesIn(".", false), ...pagesIn("docs", true), ...pagesIn("examples", true)].map((path) =>
  parsePage(path, readFileSync(join(packageRoot, path), "utf8")),
);
