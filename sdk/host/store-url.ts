// What --store takes. A URL may hold passwords, so no message repeats any part of it but a known option's name.
import { isIP } from "node:net";
import { resolve } from "node:path";
import { create } from "@bufbuild/protobuf";
import { RedisOptionsSchema, type RedisOptions } from "../../generated/tfaas/host_pb.js";
import { TfaasError } from "../errors.js";

const EMBEDDED_STORE = "sqlite";

const REDIS_PORT = 6379;
const SENTINEL_PORT = 26379;
const DEFAULT_TIMEOUT_MS = 10_000;
const TLS_OPTIONS = ["ca", "cert", "key", "name"];
const OPTIONS = ["prefix", "timeoutMs", "sentinel", "sentinelUser", "sentinelPassword", ...TLS_OPTIONS];
// Node's own parser takes only one server.
const URL_PARTS = /^(rediss?):\/\/(?:([^/?#]*)@)?([^/?#@]*)(?:\/([^?#]*))?(?:\?([^#]*))?$/;
const SERVER_PARTS = /^(?:\[(.+)\]|([\w.-]+))(?::(.*))?$/;
const ENCODING_ADVICE = "In a password, write / ? # % & as %2F %3F %23 %25 %26.";

/** Nothing for the embedded store. */
export function parseStoreUrl(text: string): RedisOptions | undefined {
  if (text === EMBEDDED_STORE) return undefined;
  const [, scheme, login = "", servers = "", database, query = ""] = URL_PARTS.exec(text) ?? [];
  if (!scheme) {
    throw malformed(`is not redis://HOST, rediss://HOST or ${EMBEDDED_STORE}. ${ENCODING_ADVICE}`);
  }
  const options = parseOptions(query);
  checkCombination(options, scheme === "rediss");
  const [user = "", password = ""] = splitAtFirst(login, ":").map(decode);
  if (login !== "" && !login.includes(":"))
    throw malformed("needs a colon before its password: USER:PASSWORD@, or :PASSWORD@.");
  const { prefix = "tfaas", sentinel = "", timeoutMs = String(DEFAULT_TIMEOUT_MS) } = options;
  if (!/^[\w.:-]{1,64}$/.test(prefix)) throw malformed("takes a prefix of at most 64 letters, digits and _ . : -.");
  const file = (name: string) => (options[name] ? resolve(options[name]) : "");
  const shown = (["sentinel", "prefix"] as const).flatMap((name) =>
    options[name] ? [`${name}=${options[name]}`] : [],
  );
  return create(RedisOptionsSchema, {
    label: `${scheme}://${servers}${database ? `/${database}` : ""}${shown.length > 0 ? "?" : ""}${shown.join("&")}`,
    servers: servers.split(",").map((server) => parseServer(server, sentinel ? SENTINEL_PORT : REDIS_PORT)),
    login: { user, password },
    database: database ? numberIn(database, 0, 65_535, "database") : 0,
    prefix,
    timeoutMs: numberIn(timeoutMs, 100, 30_000, "timeoutMs"),
    sentinel,
    sentinelLogin: { user: options["sentinelUser"] ?? "", password: options["sentinelPassword"] ?? "" },
    ...(scheme === "rediss" && {
      tls: { caFile: file("ca"), certFile: file("cert"), keyFile: file("key"), name: options["name"] ?? "" },
    }),
  });
}

function parseOptions(query: string): Record<string, string | undefined> {
  const options: Record<string, string> = {};
  for (const pair of query === "" ? [] : query.split("&")) {
    const [name = "", value] = splitAtFirst(pair, "=").map(decode);
    if (!OPTIONS.includes(name))
      throw malformed(`has an option that is none of ${OPTIONS.join(", ")}. ${ENCODING_ADVICE}`);
    if (!value || name in options) throw malformed(`needs exactly one value for ${name}.`);
    options[name] = value;
  }
  return options;
}

function checkCombination(options: Record<string, unknown>, hasTls: boolean): void {
  const forTls = TLS_OPTIONS.find((name) => name in options);
  if (forTls && !hasTls) throw malformed(`has ${forTls}=, which is for TLS. Begin it with rediss://.`);
  if ("cert" in options !== "key" in options) throw malformed("needs both of cert= and key=, or neither.");
  if (("sentinelUser" in options || "sentinelPassword" in options) && !("sentinel" in options)) {
    throw malformed("has a login for Sentinels, so needs sentinel= with their name for the primary.");
  }
}

function parseServer(text: string, defaultPort: number): { host: string; port: number } {
  const [, ipv6, name, port] = SERVER_PARTS.exec(text) ?? [];
  const host = ipv6 !== undefined && isIP(ipv6) === 6 ? ipv6 : name;
  if (!host)
    throw malformed(`needs servers such as store.example:6379 or [::1], with commas between. ${ENCODING_ADVICE}`);
  return { host, port: port === undefined ? defaultPort : numberIn(port, 1, 65_535, "port") };
}

function numberIn(text: string, min: number, max: number, what: string): number {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw malformed(`takes a ${what} from ${min} to ${max}. ${ENCODING_ADVICE}`);
}

function splitAtFirst(text: string, separator: string): string[] {
  const at = text.indexOf(separator);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + 1)];
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw malformed(`has a % that begins no character. ${ENCODING_ADVICE}`);
  }
}

function malformed(fault: string): TfaasError {
  return new TfaasError("BAD_INPUT", `The store's URL ${fault}`);
}
