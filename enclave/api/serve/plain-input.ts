import type { Call } from "../core/call.js";
import type { Data } from "../core/protocol.js";
import { Refusal, RefusalCode } from "../core/refusal.js";
import { decodeUtf8, isUtf8 } from "../web/utf8.js";
import { findHeader, parseHead } from "./head-lines.js";
import { maxValueBytes } from "./pump.js";

/** The JSON text or the bytes that an HTTP request has for a handler that does not take requests. */
export async function readPlainInput(call: Call, head: string, whole: Data | undefined): Promise<Data> {
  const { first: method, second: target, headerLines } = parseHead(head);
  if (!/^\/(\?|$)/.test(target)) throw new Refusal(RefusalCode.NotFound, "This function has no paths below its URL.");
  if (method !== "POST") {
    throw new Refusal(RefusalCode.BadInput, "Call this function with POST, and its input as a JSON body.");
  }
  const length = Number(findHeader(headerLines, "content-length") ?? 0);
  if (length > maxValueBytes) {
    throw new Refusal(RefusalCode.TooLarge, "An input is at most 32 MiB. Send it in several calls.");
  }
  const isBytes = /^application\/octet-stream/i.test(findHeader(headerLines, "content-type") ?? "");
  const body = whole ?? (await call.readWhole(!isBytes, length || 0));
  if (typeof body === "string" || isBytes) return body;
  if (isUtf8(body)) return decodeUtf8(body);
  throw new Refusal(RefusalCode.BadInput, "The input is not UTF-8. Send JSON as UTF-8, or send it as bytes.");
}
