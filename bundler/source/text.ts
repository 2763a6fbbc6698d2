// Reads text so that how an editor or a checkout saved it makes no difference.
import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { reasonOf } from "../../sdk/errors.js";
import { fail } from "../problem.js";

export function readBytes(path: string, shownAs: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    fail(`cannot be read: ${reasonOf(error)}`, "Check its permissions.", { file: shownAs });
  }
}

/** With no byte-order mark, and LF line ends. Bytes that are not UTF-8 become U+FFFD, as in Node. */
export function decodeText(bytes: Buffer): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes).replace(/\r+\n/g, "\n");
}

/** Refuses a legacy encoding, in which "é" would silently turn into something else. */
export function decodeTextStrictly(bytes: Buffer, shownAs: string): string {
  const text = decodeText(bytes);
  if (encodingOf(bytes) !== "utf-8" || isUtf8(bytes)) return text;
  const line = lineAt(text, text.indexOf("\uFFFD"));
  fail("this is not UTF-8 text", "Save the file as UTF-8.", { file: shownAs, line });
}

export function parseJson(text: string, shownAs: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /position (\d+)/.exec(reasonOf(error))?.[1];
    const line = position === undefined ? undefined : lineAt(text, Number(position));
    const reason = reasonOf(error).replace(/\s+/g, " ");
    fail(`invalid JSON: ${reason}`, "Fix the file, and build again.", { file: shownAs, line });
  }
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

function encodingOf(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  return "utf-8";
}
