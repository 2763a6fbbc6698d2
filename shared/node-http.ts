// Between Node's HTTP server and the web's Request and Response, with bodies that stream in both directions.
import type { IncomingMessage, ServerOptions, ServerResponse } from "node:http";

// These describe one connection, and not the message.
const HOP_BY_HOP = new Set(["connection", "keep-alive", "proxy-connection", "te", "transfer-encoding", "upgrade"]);

/** Leaves the limits on size and time to the enclave. */
export const SERVER_OPTIONS: ServerOptions = { maxHeaderSize: 128 * 1024, requestTimeout: 0, noDelay: true };

export function headersOf({ headersDistinct }: IncomingMessage): Headers {
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(headersDistinct)) {
    if (!HOP_BY_HOP.has(name)) for (const value of values) headers.append(name, value);
  }
  return headers;
}

/** To stop reading it leaves the connection open for the response. */
export function bodyOf(incoming: IncomingMessage): AsyncIterable<Uint8Array> | null {
  const { method, headers } = incoming;
  const hasBody = headers["transfer-encoding"] !== undefined || Number(headers["content-length"]) > 0;
  if (!hasBody || method === "GET" || method === "HEAD") return null;
  return incoming.iterator({ destroyOnReturn: false }) as AsyncIterable<Uint8Array>;
}

/** Aborts if the peer leaves before it has the whole response. */
export function signalOf(outgoing: ServerResponse): AbortSignal {
  const controller = new AbortController();
  outgoing.once("close", () => outgoing.writableFinished || controller.abort());
  return controller.signal;
}

/** Sends each part as it is made, and waits for a slow peer. Rejects if the body fails, and cancels it if the peer leaves. */
export async function sendResponse(response: Response, headers: Headers, outgoing: ServerResponse): Promise<void> {
  const reader = (response.body as ReadableStream<Uint8Array> | null)?.getReader();
  const cancel = () => void reader?.cancel().catch(() => undefined);
  if (outgoing.destroyed) return cancel();
  outgoing.once("close", cancel);
  const fields = [...headers].filter(([name]) => !HOP_BY_HOP.has(name));
  outgoing.writeHead(response.status, response.statusText || undefined, fields.flat()).flushHeaders();
  for (let part; (part = (await reader?.read())?.value);) {
    if (!outgoing.write(part) && !outgoing.destroyed) await roomIn(outgoing);
  }
  outgoing.end();
}

function roomIn(outgoing: ServerResponse): Promise<void> {
  return new Promise((resolve) => {
    const done = () => resolve(void outgoing.off("drain", done).off("close", done));
    outgoing.on("drain", done).on("close", done);
  });
}
