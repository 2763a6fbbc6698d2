import type { Call } from "../core/call.js";
import { encodeOutput } from "../core/json.js";
import { EffectKind } from "../core/protocol.js";
import { Response } from "../web/http/response.js";
import { headerList, takeBody } from "../web/http/wire.js";
import { encodeUtf8 } from "../web/utf8.js";
import { toHeaderLines } from "./head-lines.js";
import { maxValueBytes, pump, sourceOver } from "./pump.js";

/** @param head - The request's, if the call is one. */
export function sendResponse(call: Call, head: string | undefined, response: unknown): Promise<void> | undefined {
  if (!(response instanceof Response)) throw new TypeError("A fetch handler must return a Response");
  if (response.status === 0) throw new TypeError("The handler returned Response.error(), which cannot be sent");
  if (head === undefined) return sendAsValue(call, response);

  const headerLines = toHeaderLines(headerList(response));
  let body = takeBody(response) ?? "";
  // At three bytes a character, a shorter string always fits.
  if (typeof body === "string" && body.length > maxValueBytes / 3) body = encodeUtf8(body);
  if (body instanceof Uint8Array && body.length > maxValueBytes) body = sourceOver(body);
  if (typeof body === "string" || body instanceof Uint8Array) {
    call.end(body, response.status, headerLines);
    return undefined;
  }
  if (head.startsWith("HEAD\n") || call.hasFailed) {
    body.cancel();
    call.end("", response.status, headerLines);
    return undefined;
  }
  natives.emit(EffectKind.StartStream, call.id, response.status, headerLines);
  return pump(body, call).then(() => {
    call.end("");
  });
}

// `client.call` has no status or headers to give its caller.
async function sendAsValue(call: Call, response: Response): Promise<void> {
  if (!response.ok) {
    throw new Error(`The handler answered with status ${String(response.status)}. Use client.fetch to see its reply`);
  }
  const type = response.headers.get("content-type") ?? "";
  if (!response.body) call.end("null");
  else if (/^application\/(.+\+)?json\b/i.test(type)) call.end(encodeOutput(await response.json()));
  else if (/^text\//i.test(type)) call.end(encodeOutput(await response.text()));
  else call.end(await response.bytes());
}
