import type { Readable } from "node:stream";
import { reasonOf, systemCodeOf, TfaasError } from "../sdk/errors.js";

/** All of the file that `option` names, or nothing if it has more than `maxBytes`. */
export async function readUpTo(maxBytes: number, name: string, source: Readable, option: string): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of source as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((bytes += chunk.length) > maxBytes) return undefined;
    }
  } catch (cause) {
    const reason = systemCodeOf(cause) === "ENOENT" ? "there is no such file" : reasonOf(cause);
    throw new TfaasError("BAD_INPUT", `Cannot read ${name}: ${reason}. Check the path after ${option}.`, { cause });
  }
  return Buffer.concat(chunks);
}

/** UTF-8 or UTF-16, with or without a byte order mark. Any other encoding is refused rather than guessed. */
export function decodeText(name: string, bytes: Buffer, nextStep: string): string {
  // JSON and PEM start with an ASCII character, so a zero beside it gives away UTF-16 with no mark.
  const isLittleEndian = (bytes[0] === 0xff && bytes[1] === 0xfe) || bytes[1] === 0;
  const isBigEndian = (bytes[0] === 0xfe && bytes[1] === 0xff) || bytes[0] === 0;
  const encoding = isBigEndian ? "utf-16be" : isLittleEndian ? "utf-16le" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new TfaasError("BAD_INPUT", `${name} is not text in UTF-8 or UTF-16. ${nextStep}`, { cause });
  }
}
