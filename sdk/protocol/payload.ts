import { Encoding } from "../../generated/tfaas/channel_pb.js";
import { reasonOf, TfaasError } from "../errors.js";
import { decodeText, encodeText, isBytes } from "./bytes.js";
import { checkSize, MAX_PAYLOAD_BYTES } from "./limits.js";

export function encodeInput(input: unknown): { encoding: Encoding; payload: Uint8Array } {
  const encoding = isBytes(input) ? Encoding.BYTES : Encoding.JSON;
  // Bytes are copied, as the caller may reuse its buffer before the request is written.
  const payload = isBytes(input) ? new Uint8Array(input) : encodeText(toJson(input));
  checkSize("The input", payload.length, MAX_PAYLOAD_BYTES, "Split it over several calls.");
  return { encoding, payload };
}

export function decodeOutput(encoding: Encoding, payload: Uint8Array): unknown {
  // A copy, so that the result's `buffer` holds the output and nothing else.
  if (encoding === Encoding.BYTES) return new Uint8Array(payload);
  return payload.length === 0 ? null : JSON.parse(decodeText(payload));
}

function toJson(input: unknown): string {
  if (input === undefined) return "";
  try {
    const isBuffer = Object.prototype.toString.call(input) === "[object ArrayBuffer]";
    if (isBuffer) throw new TypeError("an ArrayBuffer would arrive as {}");
    const json = JSON.stringify(input) as string | undefined;
    if (json === undefined) throw new TypeError(`JSON has no form for this ${typeof input}`);
    return json;
  } catch (cause) {
    const message = `The input cannot be sent: ${reasonOf(cause)}. Pass a JSON value or a Uint8Array.`;
    throw new TfaasError("BAD_INPUT", message, { cause });
  }
}
