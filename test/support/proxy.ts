// A proxy that ends TLS, keeps all that it sees, and can be told to lie. Every connection is to 127.0.0.1.
import * as http from "node:http";
import * as http2 from "node:http2";
import * as https from "node:https";
import { PassThrough, pipeline, type Readable } from "node:stream";
import { listen } from "./loopback.js";

export interface Passage {
  method: string;
  path: string;
  headers: http.IncomingHttpHeaders;
  body: Readable | Buffer;
}

export interface Returned {
  status: number;
  headers: http.IncomingHttpHeaders;
  body: Readable | Buffer;
}

export type Forward = (request: Passage) => Promise<Returned>;

export const wholeOf = async (body: Readable | Buffer) =>
  Buffer.isBuffer(body) ? body : Buffer.concat(await body.toArray());

const HOP_HEADERS = ["host", "connection", "keep-alive", "transfer-encoding", "content-length"];
const endToEnd = (headers: http.IncomingHttpHeaders) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.includes(name) && name[0] !== ":"));

function send(body: Readable | Buffer, to: NodeJS.WritableStream): void {
  if (Buffer.isBuffer(body)) to.end(body);
  else pipeline(body, to, () => undefined);
}

/** To a host over HTTP/1.1, under a Host that is not its own, or to a plain server. */
export function overHttp1(port: () => number, options: https.RequestOptions = {}): Forward {
  const { request } = options.protocol === "http:" ? http : https;
  return ({ method, path, headers, body }) =>
    new Promise((resolve, reject) => {
      const head = { method, path, headers: { ...endToEnd(headers), host: "rewritten.invalid" }, servername: "" };
      // Kept alive, so that a refusal does not close the connection under a body that is still being sent.
      const agent = new (options.protocol === "http:" ? http : https).Agent({ keepAlive: true });
      const outgoing = request({
        host: "127.0.0.1",
        port: port(),
        rejectUnauthorized: false,
        agent,
        ...head,
        ...options,
      });
      outgoing.on("error", reject).on("close", () => agent.destroy());
      outgoing.on("response", (reply) => resolve({ status: reply.statusCode!, headers: reply.headers, body: reply }));
      send(body, outgoing);
    });
}

export function overHttp2(port: () => number): Forward {
  return ({ method, path, headers, body }) =>
    new Promise((resolve, reject) => {
      const session = http2.connect(`https://127.0.0.1:${port()}`, { rejectUnauthorized: false }).on("error", reject);
      const head = { ...endToEnd(headers), ":method": method, ":path": path, ":authority": "rewritten.invalid" };
      const stream = session.request(head, { endStream: false });
      stream.on("error", reject).on("close", () => session.destroy());
      stream.on("response", (reply) => resolve({ status: reply[":status"]!, headers: reply, body: stream }));
      send(body, stream);
    });
}

export async function startProxy(forward: Forward, tls?: https.ServerOptions) {
  let seen: Buffer[] = [];
  const record = (head: unknown, body: Readable | Buffer) => {
    seen.push(Buffer.from(JSON.stringify(head)));
    const copy = new PassThrough({
      transform(chunk, _, done) {
        seen.push(chunk);
        done(null, chunk);
      },
    });
    send(body, copy);
    return copy;
  };
  const serve: http.RequestListener = (request, response) => {
    const head = { method: request.method!, path: request.url!, headers: request.headers };
    const isEnvelope = head.method === "POST" && head.path.endsWith("/envelope");
    proxy.counts[isEnvelope ? "envelopes" : "others"]++;
    (proxy.meddle?.(isEnvelope) ?? forward)({ ...head, body: record(head, request) }).then(
      ({ status, headers, body }) => {
        response.writeHead(status, endToEnd(headers));
        send(record({ status, headers }, body), response);
      },
      () => response.writeHead(502).end(),
    );
  };
  const { address, close } = await listen(tls ? https.createServer(tls, serve) : http.createServer(serve));
  const proxy = {
    url: `${tls ? "https" : "http"}://${address}`,
    close,
    counts: { envelopes: 0, others: 0 },
    /** Gives what handles a request in place of `forward`, if anything. */
    meddle: undefined as ((isEnvelope: boolean) => Forward | undefined) | undefined,
    /** Each head and body in both directions, since this was last called. */
    takeLog(): string {
      const log = Buffer.concat(seen).toString("latin1");
      seen = [];
      return log;
    },
  };
  return proxy;
}

export type TestProxy = Awaited<ReturnType<typeof startProxy>>;
