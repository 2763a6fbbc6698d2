import type { ByteSource } from "../core/byte-source.js";
import type { Call } from "../core/call.js";
import type { Data } from "../core/protocol.js";
import { Refusal, RefusalCode } from "../core/refusal.js";
import type { Request } from "../web/http/request.js";
import { requestFromWire } from "../web/http/wire.js";
import { findHeader, parseHead, parseHeaders } from "./head-lines.js";

const hostPattern = /^([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/i;
// A longer body is read in chunks, so that it takes the function's memory, and not the room for calls that wait.
const maxWholeBytes = 2 * 2 ** 20;

/** What a fetch handler gets. A call that is not an HTTP request is a POST of its input. */
export function toRequest(call: Call, head: string | undefined, input: Data | undefined): Request {
  const { first: method, second: target, headerLines } = parseHead(head ?? impliedHead(input));
  const host = findHeader(headerLines, "host") ?? "localhost";
  if (!hostPattern.test(host)) throw new Refusal(RefusalCode.BadInput, "The request's Host is not a name and a port.");
  return requestFromWire({
    method,
    url: `https://${host}${target}`,
    headers: () => parseHeaders(headerLines),
    body: method === "GET" || method === "HEAD" ? null : (input ?? openBody(call, headerLines)),
    signal: () => call.signal,
  });
}

// A replay hands over what was recorded, so there the way that a body is read must not change how it comes.
function openBody(call: Call, headerLines: string): ByteSource {
  const length = Number(findHeader(headerLines, "content-length"));
  if (!(length <= maxWholeBytes) || natives.isRecorded()) return call;
  return {
    read: () => call.read(),
    readAll: (prefersText) => call.readWhole(prefersText, length),
    cancel: () => {
      call.cancel();
    },
  };
}

function impliedHead(input: Data | undefined): string {
  if (input === undefined) {
    throw new Refusal(RefusalCode.BadInput, "This function takes requests, not streams of values. Use client.fetch.");
  }
  return `POST\n/\ncontent-type\napplication/${typeof input === "string" ? "json" : "octet-stream"}\n`;
}
