// Reads secrets from dotenv or JSON. Dotenv libraries skip a bad line and cut a value at "#", and JSON.parse quotes
// its input in errors. Here an error names a line, and never any of a value.
import { parseTree, type Node, type ParseError } from "jsonc-parser";
import { TfaasError } from "./errors.js";
import { isSecretName, SECRET_NAME_RULE } from "./protocol/names.js";
import { decodeFile } from "./text-files.js";

interface Assignment {
  name: string;
  value: string;
  offset: number;
}

type IsWanted = (name: string) => boolean;
type Refuse = (offset: number, problem: string, nextStep: string) => never;

const BLANK_LINE = /[^\S\n]*(?:#[^\n]*)?(?:\n|$)/y;
const NAME = /[^\S\n]*(?:export[^\S\n]+)?([^\s=]+)[^\S\n]*=([^\S\n]*)/y;
// In double quotes, a last backslash that cannot be an escape is part of the value, as in "c:\".
const QUOTED = /(?:'([^']*)'|`([^`]*)`|"([^"\\]*(?:\\[^][^"\\]*)*\\?)")[^\S\n]*(?:#[^\n]*)?(?:\n|$)/y;
const REST_OF_LINE = /([^\n]*)\n?/y;
// As base64 and openssl wrap their output. The last line would pass for NAME=, and so be stored and shown as a name.
const WRAPPED_BASE64 = /(?![0-9a-f]+\n)(?:[A-Z0-9+/]{64}|[A-Z0-9+/]{76})\n([A-Z0-9]+==?)[^\S\n]*(?:\n|$)/iy;
const ESCAPES = new Map(Object.entries({ "\\n": "\n", "\\r": "\r", '\\"': '"', "\\\\": "\\" }));

/**
 * The text alone tells the format, so that a pipe gives what a file does. `fileName` is for errors.
 * Names that are not wanted are passed over, whatever is wrong with them or their values.
 */
export function parseSecretsFile(
  bytes: Uint8Array,
  fileName: string,
  isWanted: IsWanted = () => true,
): Record<string, string> {
  const text = decodeFile(fileName, bytes).replace(/\r\n?/g, "\n");
  const lineAt = (offset: number) => text.slice(0, offset).split("\n").length;
  const refuse: Refuse = (offset, problem, nextStep) => {
    throw new TfaasError("BAD_INPUT", `${fileName}, line ${lineAt(offset)}: ${problem}. ${nextStep}`);
  };
  const isJson = /^\s*(?:[{[]|\/[/*])/.test(text);
  const byName = new Map<string, Assignment>();
  for (const assignment of (isJson ? readJson : readDotenv)(text, isWanted, refuse)) {
    const { name, value, offset } = assignment;
    if (!isSecretName(name)) refuse(offset, "this is not a secret's name", `Use ${SECRET_NAME_RULE}.`);
    const earlier = byName.get(name) ?? assignment;
    if (earlier.value !== value) {
      refuse(offset, `${name} has another value on line ${lineAt(earlier.offset)}`, "Remove one of them.");
    }
    byName.set(name, earlier);
  }
  return Object.fromEntries([...byName].map(([name, { value }]) => [name, value]));
}

function* readDotenv(text: string, isWanted: IsWanted, refuse: Refuse): Generator<Assignment> {
  let position = 0;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    if (match) position = pattern.lastIndex;
    return match;
  };
  while (position < text.length) {
    if (take(BLANK_LINE)) continue;
    const offset = position;
    const refuseLine = (problem: string, nextStep: string) => refuse(offset, problem, nextStep);
    const [, name = "", gap = ""] =
      take(NAME) ??
      refuseLine("this is not NAME=value", "Put a value of several lines in quotes, and # before a comment.");
    const quoted = take(QUOTED);
    const isWrapped = !quoted && startsWrappedBase64(text, position);
    const rest = quoted ? "" : gap + (take(REST_OF_LINE)?.[1] ?? "");
    if (!isWanted(name)) continue;
    if (isWrapped) refuseLine("the value seems to go on in the next line", "Join the two, or put the value in quotes.");
    const value = quoted
      ? (quoted[1] ?? quoted[2] ?? unescape(quoted[3] ?? "", refuseLine))
      : readUnquoted(rest, refuseLine);
    yield { name, value, offset };
  }
}

function startsWrappedBase64(text: string, position: number): boolean {
  WRAPPED_BASE64.lastIndex = position;
  const end = WRAPPED_BASE64.exec(text)?.[1];
  // An empty value under a name in capitals, such as URL=, is far more likely just that.
  return end !== undefined && end.length % 4 === 0 && /[a-z]|==/.test(end);
}

function readUnquoted(rest: string, refuse: (problem: string, nextStep: string) => never): string {
  if (/^\s*["'`]/.test(rest)) {
    refuse("the quote is not closed, or text follows it", "Put the whole value in a kind of quotes that it lacks.");
  }
  if (/^\s*[“”„‘’]/.test(rest)) refuse("the value starts with a curly quote", `Use " or ' around it.`);
  if (/^\s+#[^\s#]/.test(rest))
    refuse("this could be a value or a comment", "Quote the value, or put a space after #.");
  return (rest.split(/\s#/, 1)[0] ?? "").trim();
}

// Backslashes are all escapes, or all themselves. A mix, or a Windows path, would lose some silently.
function unescape(quoted: string, refuse: (problem: string, nextStep: string) => never): string {
  const sequences = quoted.match(/\\[^]?/g) ?? [];
  const escapeCount = sequences.filter((sequence) => ESCAPES.has(sequence)).length;
  if (escapeCount === 0) return quoted;
  if (escapeCount < sequences.length || /^[a-z]:\\(?!\\)/i.test(quoted)) {
    refuse("it is unclear which backslashes are escapes", "Use single quotes, which keep them all.");
  }
  return quoted.replace(/\\[^]/g, (sequence) => ESCAPES.get(sequence) ?? sequence);
}

function* readJson(text: string, isWanted: IsWanted, refuse: Refuse): Generator<Assignment> {
  const errors: ParseError[] = [];
  const nextStep = 'Write one object, as { "NAME": "value" }, or lines of NAME=value.';
  let root: Node | undefined;
  try {
    root = parseTree(text, errors, { allowTrailingComma: true });
  } catch {
    refuse(0, "the JSON is nested too deeply", nextStep);
  }
  if (errors[0]) refuse(errors[0].offset, "this is not valid JSON", nextStep);
  if (root?.type !== "object") refuse(root?.offset ?? 0, "this is not a JSON object", nextStep);
  for (const { children: [key, node] = [], offset } of root.children ?? []) {
    const name = String(key?.value);
    if (!isWanted(name)) continue;
    if (node?.type !== "string" && node?.type !== "number" && node?.type !== "boolean") {
      refuse(offset, "the value is not a string, a number or a boolean", "Write it as a string.");
    }
    // A number stays as it is written, however long it is.
    const value = node.type === "string" ? String(node.value) : text.slice(node.offset, node.offset + node.length);
    yield { name, value, offset };
  }
}
