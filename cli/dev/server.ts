// Plain HTTP on loopback, in front of the attested SDK.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { asTfaasError, reasonOf, systemCodeOf, TfaasError } from "../../sdk/errors.js";
import type { FetchOptions } from "../../sdk/remote-function.js";
import { bodyOf, headersOf, SERVER_OPTIONS, sendResponse, signalOf } from "../../shared/node-http.js";
import { objectionTo, preflightHeaders, shareWith } from "./origins.js";

const STATUSES: Record<string, number> = {
  BAD_INPUT: 400,
  UNAUTHORIZED: 401,
  NOT_FOUND: 404,
  FUNCTION_CHANGED: 409,
  TOO_LARGE: 413,
  REJECTED: 422,
  OVERLOADED: 429,
  UNAVAILABLE: 503,
  TIMEOUT: 504,
};

export interface Served {
  method: string;
  path: string;
  /** Absent if the caller left first. */
  status?: number;
  durationMs: number;
  error?: TfaasError;
}

export interface ServerSettings {
  port: number;
  allowedOrigins: readonly string[];
  /** Closes the server, and its connections. */
  signal: AbortSignal;
  call(path: string, init: FetchOptions): Promise<Response>;
  onServed(served: Served): void;
}

/** Gives its URL. */
export async function startServer(settings: ServerSettings): Promise<string> {
  const server = createServer(SERVER_OPTIONS, (incoming, outgoing) => void serve(incoming, outgoing, settings));
  const { port, signal } = settings;
  signal.addEventListener("abort", () => server.closeAllConnections());
  try {
    await once(server.listen({ port, host: "127.0.0.1", signal }), "listening");
  } catch (cause) {
    const reason = systemCodeOf(cause) === "EADDRINUSE" ? "another program has it" : reasonOf(cause);
    const message = `Cannot listen on port ${port}: ${reason}. Choose another with --port, or any with --port 0.`;
    throw new TfaasError("UNAVAILABLE", message, { cause });
  }
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function serve(incoming: IncomingMessage, outgoing: ServerResponse, settings: ServerSettings): Promise<void> {
  const startMs = performance.now();
  const { method = "", url: path = "", headers } = incoming;
  const signal = signalOf(outgoing);
  const objection = objectionTo(headers, settings.allowedOrigins);
  let error = objection === undefined ? undefined : new TfaasError("UNAUTHORIZED", objection);
  let status: number | undefined;
  try {
    const response = error
      ? failureResponse(error, 403)
      : await answer(incoming, signal, settings).catch((thrown) => failureResponse((error = asTfaasError(thrown))));
    const fields = new Headers(response.headers);
    if (objection === undefined) adaptToPage(fields, incoming);
    if (signal.aborted) error = undefined;
    else status = response.status;
    await sendResponse(response, fields, outgoing);
  } catch (thrown) {
    if (!signal.aborted) error = asTfaasError(thrown);
    // What was sent still arrives, and the lack of an end shows that it is not all.
    incoming.socket.destroySoon();
  }
  // A body that nobody read would block the connection's next request.
  incoming.removeAllListeners("readable").resume();
  settings.onServed({ method, path, status, error, durationMs: performance.now() - startMs });
}

async function answer(incoming: IncomingMessage, signal: AbortSignal, settings: ServerSettings): Promise<Response> {
  const { method, url = "" } = incoming;
  if (method === "OPTIONS" && incoming.headers["access-control-request-method"] !== undefined) {
    return new Response(null, { status: 204, headers: preflightHeaders(incoming.headers) });
  }
  const headers = headersOf(incoming);
  for (const name of ["origin", "referer"]) switchScheme(headers, name, incoming, "http", "https");
  return settings.call(url, { method, headers, body: bodyOf(incoming), signal });
}

function adaptToPage(response: Headers, incoming: IncomingMessage): void {
  switchScheme(response, "location", incoming, "https", "http");
  if (incoming.headers.origin !== undefined) shareWith(incoming.headers.origin, response);
}

/** A function's own URL is https, as in production. Its redirects, and its checks of Origin, rely on that. */
function switchScheme(headers: Headers, name: string, incoming: IncomingMessage, from: string, to: string): void {
  const value = headers.get(name) ?? "";
  const own = `${from}://${incoming.headers.host}`;
  if (value.startsWith(own) && /^($|[/?#])/.test(value.slice(own.length)))
    headers.set(name, to + value.slice(from.length));
}

function failureResponse({ code, message, requestId }: TfaasError, status = STATUSES[code] ?? 500): Response {
  const headers = requestId === undefined ? undefined : { "tfaas-request-id": requestId };
  return Response.json({ error: { code, message } }, { status, headers });
}
