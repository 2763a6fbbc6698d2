import { AbortSignal } from "../events/abort.js";
import { defineInterface, expectArguments, toDictionary, toDomString } from "../webidl.js";
import { type BodyInit, toContent } from "./body-init.js";
import { attachContent, Body, cloneMessage, headerPairsOf, type Message, messageOf } from "./body.js";
import { Content } from "./content.js";
import { HeaderMap } from "./header-map.js";
import { type HeadersInit, toHeaderMap } from "./headers.js";
import { type RequestOptions, toMethod, toRequestOptions, toSignal } from "./request-options.js";
import { normalizeUrl } from "./request-url.js";

export interface RequestInit extends RequestOptions {
  method?: string;
  headers?: HeadersInit;
  body?: BodyInit | null;
  signal?: AbortSignal | null;
}

export interface RequestMessage extends Message {
  method: string;
  url: string;
  isUrlNormal: boolean;
  /** Gives the signal that the request's own follows. */
  signal: (() => AbortSignal) | undefined;
  options: RequestOptions | undefined;
}

/** As the constructor's first argument, says that the second is a ready message. */
const adopt = {};

export class Request extends Body {
  readonly #message: RequestMessage;
  #signal: AbortSignal | undefined;

  constructor(input: string | object, init: RequestInit | undefined = undefined) {
    expectArguments(arguments.length, 1);
    const message = input === adopt ? (init as RequestMessage) : toMessage(input, toDictionary(init));
    super(message);
    this.#message = message;
  }

  get method(): string {
    return this.#message.method;
  }

  get url(): string {
    const message = this.#message;
    if (!message.isUrlNormal) message.url = normalizeUrl(message.url);
    message.isUrlNormal = true;
    return message.url;
  }

  get signal(): AbortSignal {
    const { signal } = this.#message;
    return (this.#signal ??= AbortSignal.any(signal ? [signal()] : []));
  }

  get redirect(): string {
    return this.#message.options?.redirect ?? "follow";
  }

  get integrity(): string {
    return this.#message.options?.integrity ?? "";
  }

  get cache(): string {
    return this.#message.options?.cache ?? "default";
  }

  get credentials(): string {
    return this.#message.options?.credentials ?? "same-origin";
  }

  get keepalive(): boolean {
    return this.#message.options?.keepalive ?? false;
  }

  get mode(): string {
    return this.#message.options?.mode ?? "cors";
  }

  get referrer(): string {
    return this.#message.options?.referrer ?? "about:client";
  }

  get referrerPolicy(): string {
    return this.#message.options?.referrerPolicy ?? "";
  }

  get destination(): string {
    return "";
  }

  get duplex(): string {
    return "half";
  }

  get isHistoryNavigation(): boolean {
    return false;
  }

  get isReloadNavigation(): boolean {
    return false;
  }

  clone(): Request {
    return requestOver(cloneMessage(this.#message));
  }

  [Symbol.for("nodejs.util.inspect.custom")](): unknown {
    return { method: this.method, url: this.url, headers: this.headers, bodyUsed: this.bodyUsed };
  }
}

defineInterface(Request);

export function requestOver(message: RequestMessage): Request {
  return new Request(adopt, message as RequestInit);
}

function toMessage(input: unknown, init: RequestInit): RequestMessage {
  const source = input instanceof Request ? (messageOf(input) as RequestMessage) : undefined;
  const { body, headers, method, signal } = init;
  const followed = signal == null ? undefined : toSignal(signal);
  const options = toRequestOptions(init);
  const isChanged = [body, headers, method, signal, ...Object.values(options)].some((value) => value !== undefined);
  const message: RequestMessage = {
    content: null,
    headers: headers !== undefined ? toHeaderMap(headers) : source && new HeaderMap(headerPairsOf(source)),
    method: method !== undefined ? toMethod(method) : (source?.method ?? "GET"),
    url: source?.url ?? normalizeUrl(toDomString(input)),
    isUrlNormal: source?.isUrlNormal ?? true,
    signal: signal === undefined ? source?.signal : followed && (() => followed),
    options: { ...source?.options, ...(isChanged && { referrer: undefined, referrerPolicy: undefined }), ...options },
  };
  checkMode(message);
  if ((body != null || source?.content) && (message.method === "GET" || message.method === "HEAD")) {
    throw new TypeError(`A ${message.method} request cannot have a body`);
  }
  if (body != null) attachContent(message, toContent(body));
  else if (source?.content) message.content = new Content(source.content.take());
  return message;
}

function checkMode({ method, options }: RequestMessage): void {
  if (options?.cache === "only-if-cached" && options.mode !== "same-origin") {
    throw new TypeError('cache: "only-if-cached" needs mode: "same-origin"');
  }
  if (options?.mode === "no-cors" && !["GET", "HEAD", "POST"].includes(method)) {
    throw new TypeError(`mode: "no-cors" does not allow ${method}`);
  }
}
