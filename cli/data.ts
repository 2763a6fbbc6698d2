import { createReadStream } from "node:fs";
import type { Readable } from "node:stream";
import { reasonOf, systemCodeOf, TfaasError } from "../sdk/errors.js";
import { MAX_PAYLOAD_BYTES } from "../sdk/protocol/limits.js";
import { UsageError } from "./usage.js";

// An input at the limit may be indented, or in UTF-16. But a source with no end must not fill the memory.
const MAX_SOURCE_BYTES = 4 * MAX_PAYLOAD_BYTES;

/** The value of `--data`: JSON itself, `@file`, or `-` for stdin. */
export async function readData(data: string): Promise<unknown> {
  if (data === "-") return parseSource("stdin", process.stdin);
  if (data === "@") throw new UsageError("--data @ names no file. Write it as --data @input.json.");
  if (data.startsWith("@")) return parseSource(data.slice(1), createReadStream(data.slice(1)));
  try {
    return JSON.parse(data.replace(/^\uFEFF/, ""));
  } catch (error) {
    throw new UsageError(
      `--data is not JSON: ${reasonOf(error)}. Quote it for your shell, as in --data '{"income":52000}', ` +
        `or name a file, as in --data @input.json.`,
    );
  }
}

async function parseSource(name: string, source: Readable): Promise<unknown> {
  const text = decode(name, await readAll(name, source));
  if (text.trim() === "") throw new TfaasError("BAD_INPUT", `${name} is empty. Give it JSON, or leave out --data.`);
  try {
    return JSON.parse(text);
  } catch (cause) {
    const position = /at position (\d+)/.exec(reasonOf(cause))?.[1];
    const line = position === undefined ? "" : ` (line ${text.slice(0, Number(position)).split("\n").length})`;
    const message = `${name} is not JSON${line}: ${reasonOf(cause)}. It must hold one JSON value, with no comments.`;
    throw new TfaasError("BAD_INPUT", message, { cause });
  }
}

async function readAll(name: string, source: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of source as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((bytes += chunk.length) > MAX_SOURCE_BYTES) break;
    }
  } catch (cause) {
    const reason = systemCodeOf(cause) === "ENOENT" ? "there is no such file" : reasonOf(cause);
    throw new TfaasError("BAD_INPUT", `Cannot read ${name}: ${reason}. Check the path after --data @.`, { cause });
  }
  if (bytes <= MAX_SOURCE_BYTES) return Buffer.concat(chunks);
  throw new TfaasError("TOO_LARGE", `${name} is past the limit of 32 MiB for one input. Split it over several calls.`);
}

/** UTF-8 or UTF-16, with or without a byte order mark. Any other encoding is refused rather than guessed. */
function decode(name: string, bytes: Buffer): string {
  // JSON starts with an ASCII character, so a zero beside it gives away UTF-16 with no mark.
  const isLittleEndian = (bytes[0] === 0xff && bytes[1] === 0xfe) || bytes[1] === 0;
  const isBigEndian = (bytes[0] === 0xfe && bytes[1] === 0xff) || bytes[0] === 0;
  const encoding = isBigEndian ? "utf-16be" : isLittleEndian ? "utf-16le" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new TfaasError("BAD_INPUT", `${name} is not text in UTF-8 or UTF-16. Save it as UTF-8.`, { cause });
  }
}
