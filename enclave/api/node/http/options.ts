// What http.request's arguments ask for.
import { URL } from "../../web/url/url.js";
import { codedError, invalidType, notOffered } from "../errors.js";
import type { Signal } from "../events.js";
import url from "../url/index.js";
import type { Agent } from "./agent.js";
import { type HeaderValue, validateHeaderName } from "./outgoing-message.js";

export interface RequestOptions {
  protocol?: string | null;
  host?: string | null;
  hostname?: string | null;
  port?: number | string | null;
  defaultPort?: number;
  path?: string | null;
  method?: string;
  headers?: Record<string, HeaderValue> | string[];
  auth?: string | null;
  agent?: Agent | false;
  setHost?: boolean;
  signal?: Signal;
  timeout?: number;
}

const reasonsByOption = Object.entries({
  socketPath: "an enclave has no local sockets",
  createConnection: "the enclave makes each connection itself",
  ca: "list further roots in the function's config, as caCerts",
  cert: "outbound TLS has no client certificates",
  pfx: "outbound TLS has no client certificates",
});

/** Takes `(url, options, listener)`, of which any may be left out. */
export function readArguments(args: unknown[]): { options: RequestOptions; onResponse: (() => void) | undefined } {
  const given = args
    .filter((arg) => typeof arg !== "function")
    .map((arg) => (typeof arg === "string" ? new URL(arg) : arg));
  const parts = given.map((arg) => (arg instanceof URL ? { ...arg, ...url.urlToHttpOptions(arg) } : arg));
  const onResponse = args.find((arg): arg is () => void => typeof arg === "function");
  return { options: Object.assign({}, ...parts) as RequestOptions, onResponse };
}

export function toTarget(options: RequestOptions, defaultAgent: Agent) {
  const agent = options.agent || defaultAgent;
  for (const [name, reason] of reasonsByOption) {
    if (Reflect.get({ ...options, ...agent.options }, name)) throw notOffered(`The request option "${name}"`, reason);
  }
  const { protocol, defaultPort } = defaultAgent;
  if (options.protocol && options.protocol !== protocol) {
    const message = `Protocol "${options.protocol}" not supported. Expected "${protocol}"`;
    throw codedError(TypeError, "ERR_INVALID_PROTOCOL", message);
  }

  validateHeaderName(options.method || "GET", "Method");
  const method = (options.method || "GET").toUpperCase();
  const path = options.path || "/";
  if (/[^!-\xff]/.test(path))
    throw codedError(TypeError, "ERR_UNESCAPED_CHARACTERS", "Request path contains unescaped characters");
  if (method === "CONNECT" || !path.startsWith("/"))
    throw notOffered("A request through a proxy", 'a path must start with "/"');

  const host = options.hostname || options.host || "localhost";
  if (typeof host !== "string") throw invalidType("options.host", "of type string", host);
  const port = Number(options.port || options.defaultPort || defaultPort);
  const name = host.includes(":") && !host.startsWith("[") ? `[${host}]` : host;
  // With one of these, a part of the name would become the URL's user, path or query.
  if (/[/\\?#@]/.test(name)) throw codedError(TypeError, "ERR_INVALID_URL", `"${host}" is not a host name`);
  return { agent, protocol, host, method, path, authority: port === defaultPort ? name : `${name}:${port}` };
}
