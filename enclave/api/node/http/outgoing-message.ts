import type { HeaderPair } from "../../web/http/header-map.js";
import { tokenPattern } from "../../web/http/headers.js";
import { asPlainConstructor } from "../define.js";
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

// Not a private field, which `OutgoingMessage.call(this)` could not make.
const fields = Symbol("fields");

/** A body to write, and headers that can change until it starts. */
class OutgoingMessage extends Writable {
  declare headersSent: boolean;
  declare [fields]: Map<string, { name: string; value: HeaderValue }>;

  get finished(): boolean {
    return this.writableEnded;
  }

  setHeader(name: string, value: HeaderValue): this {
    expectUnsent(this);
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this[fields].set(name.toLowerCase(), { name, value });
    return this;
  }

  setHeaders(headers: Iterable<[string, HeaderValue]>): this {
    for (const [name, value] of headers) this.setHeader(name, value);
    return this;
  }

  appendHeader(name: string, value: HeaderValue): this {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    const before = this[fields].get(name.toLowerCase());
    return before ? this.setHeader(before.name, [before.value, value].flat() as string[]) : this.setHeader(name, value);
  }

  removeHeader(name: string): void {
    expectUnsent(this);
    this[fields].delete(toKey(name));
  }

  getHeader(name: string): HeaderValue | undefined {
    return this[fields].get(toKey(name))?.value;
  }

  hasHeader(name: string): boolean {
    return this[fields].has(toKey(name));
  }

  getHeaderNames(): string[] {
    return [...this[fields].keys()];
  }

  getRawHeaderNames(): string[] {
    return Array.from(this[fields].values(), ({ name }) => name);
  }

  getHeaders(): Record<string, HeaderValue> {
    const headers = Object.create(null) as Record<string, HeaderValue>;
    for (const [key, { value }] of this[fields]) headers[key] = value;
    return headers;
  }

  protected headerPairs(): HeaderPair[] {
    return [...this[fields]].flatMap(([key, { value }]) => [value].flat().map((item): HeaderPair => [key, `${item}`]));
  }
}

function construct(this: OutgoingMessage): void {
  Reflect.apply(Writable, this, [{ autoDestroy: false }]);
  this.headersSent = false;
  this[fields] = new Map();
}

type PlainOutgoingMessage = OutgoingMessage;
const PlainOutgoingMessage = asPlainConstructor(OutgoingMessage, construct);
export { PlainOutgoingMessage as OutgoingMessage };

export function expectUnsent({ headersSent }: OutgoingMessage): void {
  if (headersSent) throw codedError(Error, "ERR_HTTP_HEADERS_SENT", "Headers cannot change once they are sent");
}

function toKey(name: string): string {
  expectString(name, "name");
  return name.toLowerCase();
}
