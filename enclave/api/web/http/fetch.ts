// The Fetch standard, as far as it makes sense with no origin, cookie jar or cache.
import { isSource, type OutboundReply, type OutboundRequest, sendOutbound } from "../../serve/outbound.js";
import { maxValueBytes, sourceOver } from "../../serve/pump.js";
import { DecompressionStream } from "../compression.js";
import type { ReadableStream } from "../streams.js";
import { URL } from "../url/url.js";
import { fetchDataUrl } from "./data-url.js";
import type { HeaderPair } from "./header-map.js";
import { matchesIntegrity } from "./integrity.js";
import { Request } from "./request.js";
import type { Response } from "./response.js";
import { headerList, responseFromWire, streamFrom, takeBody } from "./wire.js";

const maxRedirects = 20;
const defaultHeaders: HeaderPair[] = [
  ["accept", "*/*"],
  ["accept-encoding", "gzip, deflate, br"],
  ["user-agent", "tfaas"],
];
const formatsByCoding = new Map<string, "gzip" | "deflate" | "brotli">([
  ["gzip", "gzip"],
  ["x-gzip", "gzip"],
  ["deflate", "deflate"],
  ["br", "brotli"],
]);

export async function fetch(...args: ConstructorParameters<typeof Request>): Promise<Response> {
  const request = new Request(...args);
  request.signal.throwIfAborted();
  const response = await (request.url.startsWith("data:") ? fetchDataUrl(request.url) : follow(request));
  if (request.integrity === "" || matchesIntegrity(await response.clone().bytes(), request.integrity)) return response;
  throw new TypeError(`fetch to ${new URL(request.url).origin} failed: the body does not match \`integrity\``);
}

async function follow(request: Request): Promise<Response> {
  let hop = toOutbound(request);
  hop.headers.push(...defaultHeaders.filter(([name]) => valueOf(hop.headers, name) === undefined));

  for (let count = 0; ; count++) {
    const reply = await sendOutbound(checked(hop));
    const location = [301, 302, 303, 307, 308].includes(reply.status) ? valueOf(reply.headers, "location") : undefined;
    if (location === undefined || request.redirect === "manual") return toResponse(hop, reply, count > 0, true);
    if (isSource(reply.body)) reply.body.cancel();
    if (request.redirect === "error") throw failure(hop, 'it was redirected, and `redirect` is "error"');
    if (count === maxRedirects) throw failure(hop, "it was redirected more than 20 times");
    hop = redirected(hop, reply.status, location);
  }
}

/** One request just as it is given: no default headers, no redirects, and no decoding. */
export async function sendRequest(request: Request): Promise<Response> {
  const hop = toOutbound(request);
  return toResponse(hop, await sendOutbound(checked(hop)), false, false);
}

function toOutbound(request: Request): OutboundRequest {
  const { method, signal } = request;
  const hop = { method, url: new URL(request.url), headers: headerList(request), body: takeBody(request), signal };
  if (hop.body instanceof Uint8Array && hop.body.length > maxValueBytes) {
    hop.headers = [...without(hop.headers, ["content-length"]), ["content-length", String(hop.body.length)]];
    hop.body = sourceOver(hop.body);
  }
  return hop;
}

function checked(hop: OutboundRequest): OutboundRequest {
  const { protocol, username, password } = hop.url;
  if (protocol !== "https:" && protocol !== "http:") throw new TypeError(`fetch cannot reach a ${protocol} URL`);
  if (username || password) throw failure(hop, "its URL holds credentials. Send them in an Authorization header");
  return hop;
}

function redirected(hop: OutboundRequest, status: number, location: string): OutboundRequest {
  // Servers send UTF-8 here, and a header's characters are its bytes.
  const escaped = location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  const url = URL.parse(escaped, hop.url.href);
  if (!url) throw failure(hop, "it was redirected to something that is not a URL");
  if (status !== 303 && isSource(hop.body))
    throw failure(hop, "it was redirected, and a streamed body cannot be sent again");

  const next = { ...hop, url };
  if (status === 303 ? hop.method !== "HEAD" : status <= 302 && hop.method === "POST") {
    const aboutBody = ["content-encoding", "content-language", "content-length", "content-location", "content-type"];
    Object.assign(next, { method: "GET", body: null, headers: without(next.headers, aboutBody) });
  }
  if (url.origin !== hop.url.origin)
    next.headers = without(next.headers, ["authorization", "cookie", "proxy-authorization"]);
  return next;
}

function toResponse(hop: OutboundRequest, reply: OutboundReply, isRedirected: boolean, decodes: boolean): Response {
  const { status, statusText, headers } = reply;
  const init = { status, statusText, headers, url: hop.url.href.replace(/#.*/s, ""), redirected: isRedirected };
  if (hop.method === "HEAD" || [204, 205, 304].includes(status)) return responseFromWire({ ...init, body: null });

  const codings = valueOf(headers, "content-encoding")?.toLowerCase().split(",") ?? [];
  const formats = codings.flatMap((coding) => formatsByCoding.get(coding.trim()) ?? []).reverse();
  const isEmpty = !isSource(reply.body) && reply.body.length === 0;
  // A long chain of codings could only be a bomb.
  const canDecode = decodes && !isEmpty && formats.length === codings.length && formats.length <= 3;
  if (!canDecode || formats.length === 0) return responseFromWire({ ...init, body: reply.body });

  let body: ReadableStream<Uint8Array> = streamFrom(isSource(reply.body) ? reply.body : sourceOver(reply.body));
  for (const format of formats) body = body.pipeThrough(new DecompressionStream(format));
  // These two would be untrue of the body, and so break a handler that returns the response as its own.
  return responseFromWire({ ...init, headers: without(headers, ["content-encoding", "content-length"]), body });
}

function valueOf(headers: HeaderPair[], name: string): string | undefined {
  const values = headers.filter((header) => header[0] === name).map((header) => header[1]);
  return values.length > 0 ? values.join(", ") : undefined;
}

function without(headers: HeaderPair[], names: string[]): HeaderPair[] {
  return headers.filter(([name]) => !names.includes(name));
}

function failure(hop: OutboundRequest, cause: string): TypeError {
  return new TypeError(`fetch to ${hop.url.origin} failed: ${cause}`);
}
