import { URLSearchParams } from "../../web/url/search-params.js";
import { URL } from "../../web/url/url.js";
import { withLazy } from "../define.js";
import { codedError, expectString, invalidType } from "../errors.js";
import path from "../path/index.js";
import punycode from "../punycode.js";
import legacy from "./legacy.js";

function domainToASCII(domain: string): string {
  const url = new URL("ws://unset");
  url.hostname = domain;
  return url.hostname === "unset" && domain.toLowerCase() !== "unset" ? "" : url.hostname;
}

function format(url: unknown, { auth = true, fragment = true, search = true, unicode = false } = {}): string {
  if (typeof url !== "string" && Object(url) !== url) throw invalidType("urlObject", "an object or a string", url);
  if (!(url instanceof URL)) return legacy.format(url);
  const copy = new URL(url.href);
  if (!auth) copy.username = copy.password = "";
  if (!fragment) copy.hash = "";
  if (!search) copy.search = "";
  const { href, hostname, username, password } = copy;
  if (!unicode) return href;
  const at = href.indexOf(hostname, href.indexOf(username || password ? "@" : "//"));
  return href.slice(0, at) + punycode.toUnicode(hostname) + href.slice(at + hostname.length);
}

function fileURLToPath(input: string | URL): string {
  const { protocol, hostname, pathname } = typeof input === "string" ? new URL(input) : input;
  if (typeof protocol !== "string") throw invalidType("path", "a string or a URL", input);
  if (protocol !== "file:") throw codedError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (hostname !== "") throw codedError(TypeError, "ERR_INVALID_FILE_URL_HOST", "A file URL must have no host");
  if (/%2f/i.test(pathname)) throw codedError(TypeError, "ERR_INVALID_FILE_URL_PATH", "A file URL must not encode a /");
  return decodeURIComponent(pathname);
}

function pathToFileURL(file: string): URL {
  expectString(file, "path");
  const absolute = path.join(path.resolve(file), file.endsWith("/") ? "/" : "");
  return new URL(
    `file://${encodeURI(absolute.toWellFormed()).replace(/[?#]/g, encodeURIComponent).replaceAll("~", "%7E")}`,
  );
}

function urlToHttpOptions(url: URL): object {
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  return {
    ...{ protocol, hostname: hostname.replace(/^\[|\]$/g, ""), hash, search, pathname, path: pathname + search, href },
    ...(port !== "" && { port: Number(port) }),
    ...((username || password) && { auth: `${decodeURIComponent(username)}:${decodeURIComponent(password)}` }),
  };
}

export default withLazy(
  {
    format,
    fileURLToPath,
    pathToFileURL,
    urlToHttpOptions,
    domainToASCII,
    domainToUnicode: (domain: string) => punycode.toUnicode(domainToASCII(domain)),
    parse: (...args: Parameters<typeof legacy.parse>) => legacy.parse(...args),
    resolve: (from: string, to: string) => legacy.resolve(from, to),
    resolveObject: (from: string, to: string) => legacy.resolveObject(from, to),
  },
  { URL: () => URL, URLSearchParams: () => URLSearchParams, Url: () => legacy.Url },
);
