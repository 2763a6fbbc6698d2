import { AbortController } from "../../web/events/abort.js";
import { sendRequest } from "../../web/http/fetch.js";
import { concatenate, type Payload, toByteSource } from "../../web/http/payload.js";
import type { Response } from "../../web/http/response.js";
import { headerList, requestFromWire, takeBody } from "../../web/http/wire.js";
import { Buffer } from "../buffer/index.js";
import { abortError, codedError } from "../errors.js";
import { addAbortListener } from "../events.js";
import { nextTick } from "../process/next-tick.js";
import type { Callback } from "../stream/index.js";
import type { Agent } from "./agent.js";
import { connectionReset, IncomingMessage, receive } from "./incoming-message.js";
import { type RequestOptions, toTarget } from "./options.js";
import { OutgoingMessage } from "./outgoing-message.js";
import { Socket } from "./socket.js";
import { Upload } from "./upload.js";

export class ClientRequest extends OutgoingMessage {
  readonly agent: Agent;
  readonly protocol: string;
  readonly host: string;
  readonly method: string;
  path: string;
  readonly reusedSocket = false;
  aborted = false;
  res: IncomingMessage | null = null;
  /** `null` until the "socket" event. */
  socket: Socket | null = null;
  readonly #socket: Socket;
  readonly #origin: string;
  readonly #controller = new AbortController();
  /** Until the request is sent, what has been written. After that, only for a body that streams. */
  #body: Uint8Array[] | Upload | undefined = [];

  constructor(options: RequestOptions, defaultAgent: Agent) {
    super();
    const { agent, protocol, host, method, path, authority } = toTarget(options, defaultAgent);
    [this.agent, this.protocol, this.host, this.method, this.path] = [agent, protocol, host, method, path];
    this.#origin = `${protocol}//${authority}`;

    const { headers, auth, signal } = options;
    if (!Array.isArray(headers)) this.setHeaders(Object.entries(headers ?? {}));
    else
      for (let at = 0, flat = headers.flat(); at < flat.length; at += 2)
        this.appendHeader(flat[at] ?? "", flat[at + 1] ?? "");
    if (!this.hasHeader("host") && options.setHost !== false) this.setHeader("Host", authority);
    if (auth && !this.hasHeader("authorization"))
      this.setHeader("Authorization", `Basic ${Buffer.from(auth).toString("base64")}`);

    this.#socket = new Socket(protocol === "https:", (error) => this.destroy(error));
    this.#socket.on("timeout", () => [this, this.res].forEach((message) => message?.emit("timeout")));
    this.#socket.setTimeout(options.timeout ?? agent.options?.timeout ?? 0);
    const watching = signal && addAbortListener(signal, () => this.destroy(abortError(signal)));
    if (watching) this.once("close", () => watching[Symbol.dispose]());
    nextTick(() => this.destroyed || this.emit("socket", (this.socket = this.#socket)));
  }

  get connection(): Socket | null {
    return this.socket;
  }

  setTimeout(idleMs: number, listener?: () => void): this {
    if (listener) this.once("timeout", listener);
    this.#socket.setTimeout(idleMs);
    return this;
  }

  setNoDelay(): void {
    // The enclave tunes its connections itself.
  }

  setSocketKeepAlive(): void {
    // The same.
  }

  flushHeaders(): void {
    if (this.headersSent) return;
    this.headersSent = true;
    const isBodiless = ["GET", "HEAD"].includes(this.method) && !this.hasHeader("content-length");
    if (!isBodiless) void this.#send((this.#body = new Upload()));
    else nextTick(() => this.#sendWhole());
  }

  abort(): void {
    if (!this.aborted) nextTick(() => this.emit("abort"));
    this.aborted = true;
    this.destroy();
  }

  override end(chunk?: unknown, encoding?: string | Callback, callback?: Callback): this {
    // So a body that is given all at once goes whole, with its length.
    this.headersSent = true;
    return super.end(chunk, encoding, callback);
  }

  override _write(chunk: Uint8Array, _encoding: string, callback: Callback): void {
    if (!this.headersSent) void this.#send((this.#body = new Upload()));
    this.#socket.noteActivity();
    if (this.#body instanceof Upload) return this.#body.write(chunk, callback);
    this.#body?.push(chunk);
    callback();
  }

  override _final(callback: Callback): void {
    if (this.#body instanceof Upload) return this.#body.write(undefined, callback);
    this.#sendWhole();
    nextTick(callback);
  }

  override _destroy(error: Error | null, callback: Callback): void {
    if (!this.res?.readableEnded) {
      this.#controller.abort();
      this.#socket.destroy(error ?? undefined);
      this.res?.destroy(this.res.complete ? undefined : connectionReset("aborted"));
    }
    if (this.#body instanceof Upload) this.#body.cancel();
    const isSilent = this.res !== null || (this.aborted && !this.socket);
    callback(error ?? (isSilent ? null : connectionReset("socket hang up")));
  }

  #sendWhole(): void {
    if (!Array.isArray(this.#body)) return;
    const bytes = concatenate(this.#body);
    this.#body = undefined;
    void this.#send(bytes.length > 0 ? bytes : null);
  }

  async #send(body: Payload | null): Promise<void> {
    this.headersSent = true;
    const [headers, signal] = [() => this.headerPairs(), () => this.#controller.signal];
    let response: Response;
    try {
      response = await sendRequest(
        requestFromWire({ method: this.method, url: this.#origin + this.path, headers, body, signal }),
      );
    } catch (error) {
      this.destroy(toSystemError(error));
      return;
    }
    if (!this.destroyed) this.#onResponse(response);
  }

  #onResponse(response: Response): void {
    const { status: statusCode, statusText: statusMessage } = response;
    const message = Object.assign(new IncomingMessage(this.#socket), { statusCode, statusMessage, req: this });
    const body = takeBody(response);
    receive(message, headerList(response), body === null ? undefined : toByteSource(body));
    this.#socket.noteActivity();
    this.res = message.once("end", () => {
      this.#socket.release();
      if (this.writableFinished) this.destroy();
      else this.once("finish", () => this.destroy());
    });
    if (!this.emit("response", message)) message.resume();
  }
}

/** Packages decide by `code` whether to try again. The host puts the system's own in its reason. */
function toSystemError(error: unknown): unknown {
  if (!(error instanceof TypeError)) return error;
  const named = /\((E[A-Z_]+)\)/.exec(error.message)?.[1]?.replace(/^EAI_NO(?:NAME|DATA)$/, "ENOTFOUND");
  const code = named ?? (error.message.includes("connection ended") ? "ECONNRESET" : "ERR_REQUEST_FAILED");
  return codedError(Error, code, error.message);
}
