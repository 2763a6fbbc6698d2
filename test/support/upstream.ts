// Loopback servers for a function's `fetch` to reach.
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { tlsIdentity, type CertificateOptions } from "./certificates.js";
import { listen } from "./loopback.js";

/** Speaks TLS if given a certificate's options. It counts connections, even those that never say anything. */
export async function upstream(handle: RequestListener, certificate?: CertificateOptions) {
  const server = certificate ? createTlsServer(await tlsIdentity(certificate), handle) : createServer(handle);
  // Longer than any test, so that it is the enclave that closes an idle connection.
  server.keepAliveTimeout = 60_000;
  const seen = { connections: 0, requests: 0 };
  server.on("connection", () => seen.connections++).on("request", () => seen.requests++);
  const listening = await listen(server);
  const origin = `${certificate ? "https" : "http"}://${listening.address}`;
  return { ...listening, seen, origin, rule: certificate ? listening.address : origin };
}

export type Upstream = Awaited<ReturnType<typeof upstream>>;

/** Redirects `/redirect?status=&to=`, and answers anything else with what it was sent. */
export async function mirror(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { method, url = "", headers, socket } = request;
  const body = Buffer.concat(await request.toArray().catch(() => [])).toString();
  const query = new URLSearchParams(url.split("?")[1]);
  if (url.startsWith("/redirect?"))
    response.writeHead(Number(query.get("status")), { location: query.get("to") ?? "" });
  const servername = (socket as { servername?: string }).servername;
  response.end(JSON.stringify({ method, url, headers, body, servername, peerPort: socket.remotePort }));
}

export const redirect = (from: Upstream, to: string, status = 302): string =>
  `${from.origin}/redirect?${new URLSearchParams({ status: String(status), to })}`;

/** What a function made from `fetcherSource` gives: the response, or else the error. */
export interface Fetched {
  status?: number;
  url?: string;
  redirected?: boolean;
  headers?: Record<string, string>;
  text?: string;
  error?: { name: string; message: string };
}

/** A function that fetches `{ url, abortAfterMs, ...init }`. */
export const fetcherSource = (config: object): string => `
  export const config = ${JSON.stringify(config)};
  export default async function ({ url, abortAfterMs, ...init }) {
    try {
      const response = await fetch(url, { ...init, signal: abortAfterMs && AbortSignal.timeout(abortAfterMs) });
      const { status, redirected, headers } = response;
      return { status, redirected, url: response.url, headers: Object.fromEntries(headers), text: await response.text() };
    } catch ({ name, message }) {
      return { error: { name, message } };
    }
  }`;
