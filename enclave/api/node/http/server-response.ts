// Lambda's adapters run an Express, Koa or Fastify app on one of these, and read the reply from a socket of their own.
import { message as messagesByStatus } from "statuses";
import { asPlainConstructor } from "../define.js";
import { codedError } from "../errors.js";
import type { Callback } from "../stream/index.js";
import { expectUnsent, type HeaderValue, OutgoingMessage, validateHeaderValue } from "./outgoing-message.js";

interface AdapterSocket {
  write(data: string | Uint8Array, encoding: string, callback?: Callback): unknown;
}

type GivenHeaders = Record<string, HeaderValue> | HeaderValue[];

/** The body is never framed in chunks, as no connection carries it. Names with "_" are Node's, and packages use them. */
class ServerResponse extends OutgoingMessage {
  declare req: { method?: string };
  declare socket: AdapterSocket | null;
  declare statusCode: number;
  declare statusMessage: string | undefined;
  declare _header: string | null;
  declare _headerSent: boolean;
  declare _hasBody: boolean;

  get connection(): AdapterSocket | null {
    return this.socket;
  }

  assignSocket(socket: AdapterSocket): void {
    this.socket = socket;
    this.emit("socket", socket);
  }

  writeHead(status: number, reason?: string | GivenHeaders, headers?: GivenHeaders): this {
    expectUnsent(this);
    const code = status | 0;
    if (code < 100 || code > 999)
      throw codedError(RangeError, "ERR_HTTP_INVALID_STATUS_CODE", `Invalid status code: ${status}`);
    this.statusCode = code;
    if (typeof reason === "string") this.statusMessage = reason;
    else this.statusMessage ||= messagesByStatus[code] ?? "unknown";
    validateHeaderValue("statusMessage", this.statusMessage);
    replaceHeaders(this, (typeof reason === "string" ? headers : (headers ?? reason)) ?? {});

    if (code < 200 || code === 204 || code === 304) this._hasBody = false;
    const lines = this.headerPairs().map(([name, value]) => `${name}: ${value}\r\n`);
    this._header = `HTTP/1.1 ${code} ${this.statusMessage}\r\n${lines.join("")}\r\n`;
    this.headersSent = true;
    return this;
  }

  _implicitHeader(): void {
    this.writeHead(this.statusCode);
  }

  flushHeaders(): void {
    if (!this._header) this._implicitHeader();
    if (this.socket) sendHead(this, this.socket);
  }

  override write(chunk: unknown, encoding?: string | Callback, callback?: Callback): boolean {
    if (!this._header) this._implicitHeader();
    return super.write(chunk, encoding, callback);
  }

  override end(chunk?: unknown, encoding?: string | Callback, callback?: Callback): this {
    this.flushHeaders();
    return super.end(chunk, encoding, callback);
  }

  override _write(chunk: Uint8Array, _encoding: string, callback: Callback): void {
    const send = (socket: AdapterSocket) => {
      sendHead(this, socket);
      if (this._hasBody) socket.write(chunk, "buffer", callback);
      else callback();
    };
    if (this.socket) send(this.socket);
    else this.once("socket", send);
  }
}

function construct(this: ServerResponse, req: { method?: string }): void {
  Reflect.apply(OutgoingMessage, this, []);
  Object.assign(this, { req, socket: null, _header: null, _headerSent: false, _hasBody: req.method !== "HEAD" });
}

// On the prototype, as in Node, so that a subclass's own default counts.
ServerResponse.prototype.statusCode = 200;

function sendHead(response: ServerResponse, socket: AdapterSocket): void {
  if (response._headerSent) return;
  response._headerSent = true;
  socket.write(response._header ?? "", "latin1");
}

/** An array has names and values in turn, and may repeat a name. */
function replaceHeaders(response: ServerResponse, headers: GivenHeaders): void {
  if (!Array.isArray(headers)) return void response.setHeaders(Object.entries(headers));
  const pairs = headers.flatMap((value, at) => (at % 2 === 1 ? [[String(headers[at - 1]), value] as const] : []));
  for (const [name] of pairs) response.removeHeader(name);
  for (const [name, value] of pairs) response.appendHeader(name, value);
}

const PlainServerResponse = asPlainConstructor(ServerResponse, construct);
export { PlainServerResponse as ServerResponse };
