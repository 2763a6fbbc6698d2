import type { HeaderPair } from "../../web/http/header-map.js";
import { tokenPattern } from "../../web/http/headers.js";
import { codedError, expectString } from "../errors.js";
import { Writable } from "../stream/index.js";

export type HeaderValue = string | number | readonly string[];

export function validateHeaderName(name: unknown, label = "Header name"): void {
  if (typeof name === "string" && tokenPattern.test(name)) return;
  throw codedError(TypeError, "ERR_INVALID_HTTP_TOKEN", `${label} must be a valid HTTP token ["${String(name)}"]`);
}

export function validateHeaderValue(name: string, value: HeaderValue | undefined): void {
  if (value === undefined) throw codedError(TypeError, "ERR_HTTP_INVALID_HEADER_VALUE", `"${name}" has no value`);
  if (/[^\t -~\x80-\xff]/.test(String(value))) {
    throw codedError(TypeError, "ERR_INVALID_CHAR", `Invalid character in header content ["${name}"]`);
  }
}

/** A body to write, and headers that can change until it starts. */
export class OutgoingMessage extends Writable {
  headersSent = false;
  readonly #headers = new Map<string, { name: string; value: HeaderValue }>();

  constructor() {
    super({ autoDestroy: false });
  }

  get finished(): boolean {
    return this.writableEnded;
  }

  setHeader(name: string, value: HeaderValue): this {
    this.#expectUnsent();
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this.#headers.set(name.toLowerCase(), { name, value });
    return this;
  }

  setHeaders(headers: Iterable<[string, HeaderValue]>): this {
    for (const [name, value] of headers) this.setHeader(name, value);
    return this;
  }

  appendHeader(name: string, value: HeaderValue): this {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    const before = this.#headers.get(name.toLowerCase());
    return before ? this.setHeader(before.name, [before.value, value].flat() as string[]) : this.setHeader(name, value);
  }

  removeHeader(name: string): void {
    this.#expectUnsent();
    this.#headers.delete(toKey(name));
  }

  getHeader(name: string): HeaderValue | undefined {
    return this.#headers.get(toKey(name))?.value;
  }

  hasHeader(name: string): boolean {
    return this.#headers.has(toKey(name));
  }

  getHeaderNames(): string[] {
    return [...this.#headers.keys()];
  }

  getRawHeaderNames(): string[] {
    return Array.from(this.#headers.values(), ({ name }) => name);
  }

  getHeaders(): Record<string, HeaderValue> {
    const headers = Object.create(null) as Record<string, HeaderValue>;
    for (const [key, { value }] of this.#headers) headers[key] = value;
    return headers;
  }

  protected headerPairs(): HeaderPair[] {
    return [...this.#headers].flatMap(([key, { value }]) => [value].flat().map((item): HeaderPair => [key, `${item}`]));
  }

  #expectUnsent(): void {
    if (this.headersSent) throw codedError(Error, "ERR_HTTP_HEADERS_SENT", "Headers cannot change once they are sent");
  }
}

function toKey(name: string): string {
  expectString(name, "name");
  return name.toLowerCase();
}
