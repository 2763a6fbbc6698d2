// Reads the text of a user's file, however an editor or a shell saved it.
import { reasonOf, TfaasError } from "./errors.js";

export function parseJsonFile(name: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const position = /at position (\d+)/.exec(reasonOf(cause))?.[1];
    const line = position === undefined ? "" : ` (line ${text.slice(0, Number(position)).split("\n").length})`;
    const message = `${name} is not JSON${line}: ${reasonOf(cause)}. It must hold one JSON value, with no comments.`;
    throw new TfaasError("BAD_INPUT", message, { cause });
  }
}

/** UTF-8 or UTF-16, with or without a byte order mark. Any other encoding is refused rather than guessed. */
export function decodeFile(name: string, bytes: Uint8Array, nextStep = "Save it as UTF-8."): string {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new TfaasError("BAD_INPUT", `${name} is not text in UTF-8 or UTF-16. ${nextStep}`, { cause });
  }
}

export function encodingOf(bytes: Uint8Array): string {
  // JSON, PEM or dotenv starts with an ASCII character, so a zero beside it gives away UTF-16 with no mark.
  const isLittleEndian = (bytes[0] === 0xff && bytes[1] === 0xfe) || bytes[1] === 0;
  const isBigEndian = (bytes[0] === 0xfe && bytes[1] === 0xff) || bytes[0] === 0;
  return isBigEndian ? "utf-16be" : isLittleEndian ? "utf-16le" : "utf-8";
}
