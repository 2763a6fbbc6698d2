import { createReadStream } from "node:fs";
import type { Readable } from "node:stream";
import { reasonOf, TfaasError } from "../sdk/errors.js";
import { MAX_PAYLOAD_BYTES } from "../sdk/protocol/limits.js";
import { decodeFile, parseJsonFile } from "../sdk/text-files.js";
import { readUpTo } from "./input-files.js";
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
  const bytes = await readUpTo(MAX_SOURCE_BYTES, name, source, "Check the path after --data @.");
  if (bytes === undefined) {
    throw new TfaasError(
      "TOO_LARGE",
      `${name} is past the limit of 32 MiB for one input. Split it over several calls.`,
    );
  }
  const text = decodeFile(name, bytes);
  if (text.trim() === "") throw new TfaasError("BAD_INPUT", `${name} is empty. Give it JSON, or leave out --data.`);
  return parseJsonFile(name, text);
}
