import { type Blob, blobOver } from "../blob.js";
import type { FormData } from "../form-data.js";
import type { ReadableStream } from "../streams.js";
import { decodeUtf8, encodeUtf8 } from "../utf8.js";
import { defineInterface } from "../webidl.js";
import type { Content } from "./content.js";
import { HeaderMap, type HeaderPair } from "./header-map.js";
import { type Headers, headersOver } from "./headers.js";
import { mimeTypeOf, parseForm } from "./media-types.js";
import { isWhole, readAll, withoutByteOrderMark } from "./payload.js";

/** What a request and a response both hold. */
export interface Message {
  content: Content | null;
  /** Until they are needed: how to get them, or `undefined` for none but the type that the content implies. */
  headers: HeaderMap | (() => HeaderPair[]) | undefined;
}

export let messageOf: (body: Body) => Message;

/** The methods that Request and Response share. */
export class Body {
  readonly #message: Message;
  #headers: Headers | undefined;

  constructor(message: Message) {
    this.#message = message;
  }

  get headers(): Headers {
    return (this.#headers ??= headersOver(headerMapOf(this.#message)));
  }

  get body(): ReadableStream<Uint8Array> | null {
    return this.#message.content?.stream ?? null;
  }

  get bodyUsed(): boolean {
    return this.#message.content?.isUsed ?? false;
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await this.#readBytes()).buffer;
  }

  async blob(): Promise<Blob> {
    return blobOver(await this.#readBytes(), mimeTypeOf(this.#contentType())?.toString().toLowerCase() ?? "");
  }

  async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    return this.#readBytes();
  }

  async formData(): Promise<FormData> {
    return parseForm(await this.#readBytes(), this.#contentType());
  }

  async json(): Promise<unknown> {
    return JSON.parse(toBodyText(await this.#readText()));
  }

  async text(): Promise<string> {
    return toBodyText(await this.#readText());
  }

  #contentType(): string {
    return headerMapOf(this.#message).get("content-type") ?? "";
  }

  #readText(): string | Uint8Array | Promise<string | Uint8Array> {
    const payload = this.#message.content?.take() ?? "";
    return isWhole(payload) ? payload : (payload.readAll?.(true) ?? readAll(payload));
  }

  #readBytes(): Uint8Array<ArrayBuffer> | Promise<Uint8Array<ArrayBuffer>> {
    const payload = this.#message.content?.take() ?? "";
    if (!isWhole(payload)) return readAll(payload);
    return typeof payload === "string" ? encodeUtf8(payload) : new Uint8Array(payload);
  }

  static {
    messageOf = (body) => body.#message;
  }
}

defineInterface(Body);

function toBodyText(whole: string | Uint8Array): string {
  return withoutByteOrderMark(typeof whole === "string" ? whole.toWellFormed() : decodeUtf8(whole));
}

export function headerMapOf(message: Message): HeaderMap {
  const { headers } = message;
  return typeof headers === "object" ? headers : (message.headers = new HeaderMap(headers?.() ?? impliedBy(message)));
}

export function headerPairsOf(message: Message): HeaderPair[] {
  return message.headers ? headerMapOf(message).pairs() : impliedBy(message);
}

function impliedBy({ content }: Message): HeaderPair[] {
  return content?.type ? [["content-type", content.type]] : [];
}

/** Gives a new message its body, and the Content-Type that this implies, unless it has one. */
export function attachContent(message: Message, content: Content): void {
  message.content = content;
  if (!content.type || !message.headers) return;
  const headers = headerMapOf(message);
  if (headers.get("content-type") === undefined) headers.set("content-type", content.type);
}

export function cloneMessage<Kind extends Message>(message: Kind): Kind {
  const content = message.content?.clone() ?? null;
  const headers = new HeaderMap(headerPairsOf(message));
  headers.isImmutable = typeof message.headers === "object" && message.headers.isImmutable;
  return { ...message, content, headers };
}
