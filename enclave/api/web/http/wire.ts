// How requests and responses meet the network. What comes from it has been parsed, so is not checked again.
import type { ByteSource } from "../../core/byte-source.js";
import type { ReadableStream } from "../streams.js";
import { headerPairsOf, messageOf } from "./body.js";
import { Content } from "./content.js";
import type { HeaderPair } from "./header-map.js";
import type { Payload } from "./payload.js";
import { type Request, type RequestMessage, requestOver } from "./request.js";
import { immutableHeaders, type Response, responseOver } from "./response.js";

export { streamFrom } from "./byte-streams.js";

export function requestFromWire(init: {
  method: string;
  /** Absolute, but not normalised. */
  url: string;
  headers: () => HeaderPair[];
  body: Payload | null;
  signal: RequestMessage["signal"];
}): Request {
  const { method, url, headers, body, signal } = init;
  const content = body === null ? null : new Content(body);
  return requestOver({ content, headers, method, url, isUrlNormal: false, signal, options: undefined });
}

export function responseFromWire(init: {
  status: number;
  statusText: string;
  headers: HeaderPair[];
  url: string;
  redirected: boolean;
  body: Uint8Array | ByteSource | ReadableStream<Uint8Array> | null;
}): Response {
  const { status, statusText, url, redirected, body } = init;
  const content = body && ("getReader" in body ? Content.ofStream(body) : new Content(body));
  const headers = immutableHeaders(init.headers);
  return responseOver({ content, headers, type: "basic", status, statusText, url, redirected });
}

/** Marks the body as used, and throws a TypeError if it was. The bytes must not be changed or detached. */
export function takeBody(message: Request | Response): Payload | null {
  return messageOf(message).content?.take() ?? null;
}

/** A new list, with lower-case names, each Set-Cookie on its own, and the Content-Type that the body implies. */
export function headerList(message: Request | Response): HeaderPair[] {
  return headerPairsOf(messageOf(message));
}
