import { op } from "../../core/ops.js";
import { defineInterface, expectArguments, toDomString } from "../webidl.js";
import { linkSearchParams, resetSearchParams, type URLSearchParams } from "./search-params.js";

type Parts = [
  href: string,
  protocol: string,
  username: string,
  password: string,
  host: string,
  hostname: string,
  port: string,
  pathname: string,
  search: string,
  hash: string,
];
type Setter = (href: string, value: string) => Parts | undefined;

const parseUrl = op<(input: string, base?: string) => Parts | undefined>("parseUrl");
const urlOrigin = op<(href: string) => string>("urlOrigin");
const setters = new Map<string, Setter>();

export class URL {
  #parsed: Parts;
  #searchParams: URLSearchParams | undefined;
  /** Changes to `searchParams` often come in loops, so they wait until the URL is next used. */
  #pendingSearch: (() => string) | undefined;

  constructor(input: string | URL, base: string | URL | undefined = undefined) {
    expectArguments(arguments.length, 1);
    this.#parsed = parse(input, base) ?? refuse(input);
  }

  static parse(input: string | URL, base: string | URL | undefined = undefined): URL | null {
    expectArguments(arguments.length, 1);
    const parts = parse(input, base);
    return parts ? new URL(parts[0]) : null;
  }

  static canParse(input: string | URL, base: string | URL | undefined = undefined): boolean {
    expectArguments(arguments.length, 1);
    return parse(input, base) !== undefined;
  }

  get href(): string {
    return this.#parts[0];
  }
  set href(value: string) {
    this.#parsed = parse(value) ?? refuse(value);
    this.#pendingSearch = undefined;
    if (this.#searchParams) resetSearchParams(this.#searchParams, this.#parts[8]);
  }

  get origin(): string {
    return urlOrigin(this.#parts[0]);
  }

  get protocol(): string {
    return this.#parts[1];
  }
  set protocol(value: string) {
    this.#set("setUrlProtocol", value);
  }

  get username(): string {
    return this.#parts[2];
  }
  set username(value: string) {
    this.#set("setUrlUsername", value);
  }

  get password(): string {
    return this.#parts[3];
  }
  set password(value: string) {
    this.#set("setUrlPassword", value);
  }

  get host(): string {
    return this.#parts[4];
  }
  set host(value: string) {
    this.#set("setUrlHost", value);
  }

  get hostname(): string {
    return this.#parts[5];
  }
  set hostname(value: string) {
    this.#set("setUrlHostname", value);
  }

  get port(): string {
    return this.#parts[6];
  }
  set port(value: string) {
    this.#set("setUrlPort", value);
  }

  get pathname(): string {
    return this.#parts[7];
  }
  set pathname(value: string) {
    this.#set("setUrlPathname", value);
  }

  get search(): string {
    return this.#parts[8];
  }
  set search(value: string) {
    this.#set("setUrlSearch", value);
    if (this.#searchParams) resetSearchParams(this.#searchParams, this.#parts[8]);
  }

  get hash(): string {
    return this.#parts[9];
  }
  set hash(value: string) {
    this.#set("setUrlHash", value);
  }

  get searchParams(): URLSearchParams {
    return (this.#searchParams ??= linkSearchParams(this.#parts[8], (search) => (this.#pendingSearch = search)));
  }

  toString(): string {
    return this.#parts[0];
  }

  toJSON(): string {
    return this.#parts[0];
  }

  get #parts(): Parts {
    const search = this.#pendingSearch;
    this.#pendingSearch = undefined;
    if (search) this.#set("setUrlSearch", search());
    return this.#parsed;
  }

  #set(opName: string, value: unknown): void {
    const text = toDomString(value);
    const setter = setters.get(opName) ?? op<Setter>(opName);
    setters.set(opName, setter);
    this.#parsed = setter(this.#parts[0], text) ?? this.#parsed;
  }
}
defineInterface(URL);

function parse(input: unknown, base?: unknown): Parts | undefined {
  return parseUrl(toDomString(input), base === undefined ? base : toDomString(base));
}

// Packages look for Node's code. The input stays out of the message, as a URL can hold a password.
function refuse(input: unknown): never {
  throw Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL", input: toDomString(input) });
}
