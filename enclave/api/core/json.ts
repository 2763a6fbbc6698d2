import { op } from "./ops.js";
import type { Data } from "./protocol.js";
import { Refusal, RefusalCode } from "./refusal.js";

// Taken now, as a function's code may replace what is on the globals.
const { parse, stringify } = JSON;
const maxDepth = 1000;
let depthOf: ((text: string) => number) | undefined;

/** What a handler gets for JSON text or bytes. No text at all is `undefined`. */
export function decodeInput(data: Data): unknown {
  if (typeof data !== "string") return data;
  if (data === "") return undefined;
  if (data.length > maxDepth && (depthOf ??= op<(text: string) => number>("jsonDepth"))(data) > maxDepth) {
    throw new Refusal(RefusalCode.BadInput, "The input is nested more than 1,000 deep. Send a flatter one.");
  }
  try {
    return parse(data.startsWith("\ufeff") ? data.slice(1) : data);
  } catch (error) {
    const cause = (error as Error).message;
    throw new Refusal(RefusalCode.BadInput, `The input is not valid JSON: ${cause}. Send JSON, or send it as bytes.`);
  }
}

export function encodeOutput(output: unknown, what = "the handler's output"): Data {
  if (output instanceof Uint8Array) return output;
  // JSON would make it {}.
  if (output instanceof ArrayBuffer) return new Uint8Array(output);
  try {
    // JSON has no `undefined`; as in an array, it becomes null.
    return (stringify as (value: unknown) => string | undefined)(output) ?? "null";
  } catch (error) {
    if (error instanceof TypeError) error.message = `${what} is not JSON: ${error.message}`;
    throw error;
  }
}
