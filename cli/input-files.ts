import type { Readable } from "node:stream";
import { reasonOf, systemCodeOf, TfaasError } from "../sdk/errors.js";

/** All of `source`, or undefined if it has more than `maxBytes`. `nextStep` is for when it cannot be read. */
export async function readUpTo(
  maxBytes: number,
  name: string,
  source: Readable,
  nextStep: string,
): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of source as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((bytes += chunk.length) > maxBytes) return undefined;
    }
  } catch (cause) {
    const reason = systemCodeOf(cause) === "ENOENT" ? "there is no such file" : reasonOf(cause);
    throw new TfaasError("BAD_INPUT", `Cannot read ${name}: ${reason}. ${nextStep}`, { cause });
  }
  return Buffer.concat(chunks);
}
