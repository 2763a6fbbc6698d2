// One request to an outside server. enclave/egress/ checks it, and does its TLS and HTTP.
import type { ByteSource } from "../core/byte-source.js";
import { Exchange, exchanges } from "../core/exchange.js";
import { type Data, EffectKind, EventKind } from "../core/protocol.js";
import { currentScope } from "../core/scope.js";
import { type AbortSignal, onAbort } from "../web/events/abort.js";
import type { URL } from "../web/url/url.js";
import { type HeaderPair, parseHead, parseHeaders, toHeaderLines } from "./head-lines.js";
import { closeOutgoing, isOutgoingFull, openOutgoing, outgoingRoom } from "./outgoing.js";
import { pump } from "./pump.js";

export interface OutboundRequest {
  method: string;
  url: URL;
  headers: HeaderPair[];
  body: Data | ByteSource | null;
  signal: AbortSignal;
}

export interface OutboundReply {
  status: number;
  statusText: string;
  headers: HeaderPair[];
  body: Uint8Array | ByteSource;
}

export async function sendOutbound(request: OutboundRequest): Promise<OutboundReply> {
  const canRepeat = !isSource(request.body) && !["POST", "PATCH"].includes(request.method);
  for (;;) {
    while (isOutgoingFull()) await outgoingRoom();
    request.signal.throwIfAborted();
    const outbound = new Outbound(request);
    try {
      return await outbound.reply.promise;
    } catch (error) {
      if (!outbound.wasStale || !canRepeat) throw error;
    }
  }
}

export function isSource(body: OutboundRequest["body"]): body is ByteSource {
  return body !== null && typeof body !== "string" && !(body instanceof Uint8Array);
}

class Outbound extends Exchange {
  readonly reply = Promise.withResolvers<OutboundReply>();
  /** The server closed a kept connection before it answered. */
  wasStale = false;
  readonly #origin: string;
  readonly #call = currentScope()?.call;
  readonly #stopWatching: (() => void)[];
  #hasReply = false;
  #isBeingRead = false;

  constructor({ method, url, headers, body, signal }: OutboundRequest) {
    super(openOutgoing());
    this.#origin = url.origin;
    this.#stopWatching = [
      onAbort(signal, () => {
        this.#stop(signal.reason);
      }),
    ];
    const port = url.port || (url.protocol === "http:" ? "80" : "443");
    const lines = [
      url.protocol,
      url.hostname,
      port,
      method,
      url.pathname + url.search,
      isSource(body) ? "streams" : "whole",
    ];
    const head = `${lines.join("\n")}\n${toHeaderLines(headers)}`;
    natives.emit(EffectKind.Fetch, this.id, this.#call?.id ?? 0, head, isSource(body) ? "" : (body ?? ""));
    if (isSource(body)) void this.#upload(body);
  }

  override read(): Promise<Uint8Array | undefined> | undefined {
    this.#isBeingRead = true;
    return super.read();
  }

  override cancel(): void {
    super.cancel();
    this.#stop(new TypeError("The response was cancelled"));
  }

  override onEvent(kind: EventKind, number: number, text: string, data: Data): void {
    if (kind === EventKind.Abort) {
      this.wasStale = number === 1;
      const cause = new Error(text);
      this.#stop(new TypeError(`fetch to ${this.#origin} failed: ${text}`, { cause }));
      return;
    }
    if (kind === EventKind.Response) this.#onResponse(text, number === 1 ? (data as Uint8Array) : this);
    else super.onEvent(kind, number, text, data);
    if (number === 1) this.#stop(new TypeError("The server has answered, and wants no more of the request"));
  }

  #onResponse(lines: string, body: OutboundReply["body"]): void {
    const { first, second, headerLines } = parseHead(lines);
    this.#hasReply = true;
    this.reply.resolve({ status: Number(first), statusText: second, headers: parseHeaders(headerLines), body });
    // A body that nobody reads would hold its connection until its deadline.
    const release = () => {
      if (!this.#isBeingRead) this.#stop(new TypeError("The response's body was not read before its call ended"));
    };
    if (this.#call?.isOver === false) this.#stopWatching.push(this.#call.whenOver(release));
  }

  async #upload(body: ByteSource): Promise<void> {
    try {
      await pump(body, this);
      natives.emit(EffectKind.End, this.id, 0, "");
    } catch (error) {
      this.#stop(error);
    }
  }

  #stop(reason: unknown): void {
    if (!exchanges.has(this.id)) return;
    closeOutgoing(this.id);
    natives.emit(EffectKind.Forget, this.id, 0, "");
    for (const stop of this.#stopWatching) stop();
    if (!this.#hasReply) this.reply.reject(reason);
    this.break(reason);
  }
}
