import { URL } from "../url/url.js";
import { defineInterface, expectArguments, toDictionary, toDomString } from "../webidl.js";
import { type BodyInit, toContent } from "./body-init.js";
import { attachContent, Body, cloneMessage, type Message } from "./body.js";
import { Content } from "./content.js";
import { HeaderMap, type HeaderPair } from "./header-map.js";
import { type HeadersInit, toHeaderMap } from "./headers.js";

export interface ResponseInit {
  status?: number;
  statusText?: string;
  headers?: HeadersInit;
}

export interface ResponseMessage extends Message {
  type: "default" | "basic" | "error";
  status: number;
  statusText: string;
  url: string;
  redirected: boolean;
}

/** As the constructor's first argument, says that the second is a ready message. */
const adopt = {};

export class Response extends Body {
  readonly #message: ResponseMessage;

  constructor(body: BodyInit | null = null, init: ResponseInit | undefined = undefined) {
    const message =
      body === adopt ? (init as ResponseMessage) : toMessage(body === null ? null : toContent(body), init);
    super(message);
    this.#message = message;
  }

  static error(): Response {
    return responseOver({ ...toMessage(null), type: "error", status: 0, headers: immutableHeaders([]) });
  }

  static json(value: unknown, init: ResponseInit | undefined = undefined): Response {
    const text = JSON.stringify(value) as string | undefined;
    if (text === undefined) throw new TypeError("The value has no JSON form");
    return responseOver(toMessage(new Content(text, "application/json"), init));
  }

  static redirect(url: string, status = 302): Response {
    expectArguments(arguments.length, 1);
    const headers = immutableHeaders([["location", new URL(url).href]]);
    const message = { ...toMessage(null, { status }), headers };
    if (![301, 302, 303, 307, 308].includes(message.status)) throw new RangeError(`${status} is not a redirect status`);
    return responseOver(message);
  }

  get type(): string {
    return this.#message.type;
  }

  get url(): string {
    return this.#message.url;
  }

  get redirected(): boolean {
    return this.#message.redirected;
  }

  get status(): number {
    return this.#message.status;
  }

  get ok(): boolean {
    return this.#message.status >= 200 && this.#message.status <= 299;
  }

  get statusText(): string {
    return this.#message.statusText;
  }

  clone(): Response {
    return responseOver(cloneMessage(this.#message));
  }

  [Symbol.for("nodejs.util.inspect.custom")](): unknown {
    const { status, statusText, url, headers, bodyUsed } = this;
    return { status, statusText, url, headers, bodyUsed };
  }
}

defineInterface(Response);

export function responseOver(message: ResponseMessage): Response {
  return new Response(adopt, message as ResponseInit);
}

export function immutableHeaders(pairs: HeaderPair[]): HeaderMap {
  return Object.assign(new HeaderMap(pairs), { isImmutable: true });
}

function toMessage(content: Content | null, init?: ResponseInit): ResponseMessage {
  const { headers, status, statusText } = toDictionary(init);
  const message: ResponseMessage = {
    content: null,
    headers: headers === undefined ? undefined : toHeaderMap(headers),
    type: "default",
    status: status === undefined ? 200 : status & 0xffff,
    statusText: statusText === undefined ? "" : toDomString(statusText),
    url: "",
    redirected: false,
  };
  if (message.status < 200 || message.status > 599) throw new RangeError(`status must be from 200 to 599: ${status}`);
  if (message.statusText && /[^\t -~\x80-\xff]/.test(message.statusText))
    throw new TypeError("statusText is not valid");
  if (!content) return message;
  if (message.status === 204 || message.status === 205 || message.status === 304) {
    throw new TypeError(`A response with status ${status} cannot have a body`);
  }
  attachContent(message, content);
  return message;
}
