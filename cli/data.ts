import { createReadStream } from "node:fs";
import { reasonOf, TfaasError } from "../sdk/errors.js";
import { isBytes } from "../sdk/protocol/bytes.js";
import { MAX_PAYLOAD_BYTES } from "../sdk/protocol/limits.js";
import { decodeFile, parseJsonFile } from "../sdk/text-files.js";
import { readUpTo } from "./input-files.js";
import { UsageError } from "./usage.js";

// An input at the limit may be indented, or in UTF-16. But a source with no end must not fill the memory.
const MAX_SOURCE_BYTES = 4 * MAX_PAYLOAD_BYTES;

/** What an option such as `--data` names, not yet parsed. */
export interface DataSource {
  option: string;
  /** For errors: the file, "stdin", or the option. */
  name: string;
  bytes: Buffer;
  isInline: boolean;
}

/** The value of `--data`: JSON itself, `@file`, or `-` for stdin. */
export async function readData(data: string): Promise<unknown> {
  return parseData(await readDataSource(data, "--data"));
}

export async function readDataSource(data: string, option: string): Promise<DataSource> {
  if (data === "@") throw new UsageError(`${option} @ names no file. Write it as ${option} @input.json.`);
  if (data !== "-" && !data.startsWith("@")) return { option, name: option, bytes: Buffer.from(data), isInline: true };
  const name = data === "-" ? "stdin" : data.slice(1);
  const stream = data === "-" ? process.stdin : createReadStream(name);
  const bytes = await readUpTo(MAX_SOURCE_BYTES, name, stream, `Check the path after ${option} @.`);
  if (bytes) return { option, name, bytes, isInline: false };
  throw new TfaasError("TOO_LARGE", `${name} is past the limit of 32 MiB for one input. Split it over several calls.`);
}

export const textOf = ({ name, bytes }: DataSource): string => decodeFile(name, bytes);

export function parseData(source: DataSource): unknown {
  const { option, name, isInline } = source;
  const text = textOf(source);
  if (!isInline) {
    if (text.trim() !== "") return parseJsonFile(name, text);
    throw new TfaasError("BAD_INPUT", `${name} is empty. Give it JSON, or leave out ${option}.`);
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(
      `${option} is not JSON: ${reasonOf(error)}. Quote it for your shell, as in ${option} '{"income":52000}', ` +
        `or name a file, as in ${option} @input.json.`,
    );
  }
}

/** An output as JSON can show it. */
export function printable(value: unknown): unknown {
  return isBytes(value) ? { base64: Buffer.from(value).toString("base64") } : value;
}
