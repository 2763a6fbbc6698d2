// The config's `egress` and `caCerts`: where a function's `fetch` may go, and whom it trusts there.
import { X509Certificate } from "node:crypto";
import { isIPv6 } from "node:net";
import type { Value } from "./exports.js";
import { readStrings, refuse } from "./literal.js";

export interface EgressRule {
  host: string;
  port: number;
  isPlain: boolean;
}

const FORMS = `Write "name", "*.name", "name:port" or an IP address, with "http://" before it for plain HTTP.`;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

export function readEgress(list: Value, what: string): EgressRule[] {
  return readStrings(list, what).map(({ text, value }) =>
    parseRule(text, (cause, nextStep = FORMS) => refuse(value, `"${text}" in ${what} ${cause}`, nextStep)),
  );
}

function parseRule(text: string, reject: (cause: string, nextStep?: string) => never): EgressRule {
  const [, scheme, authority = "", rest] = /^(?:([a-z][\w+.-]*):\/\/)?([^/?#\\]*)(.*)$/is.exec(text) ?? [];
  const isPlain = scheme?.toLowerCase() === "http";
  const meant = `Write "${isPlain ? "http://" : ""}${authority}".`;
  if (scheme?.toLowerCase() === "https") reject("has a scheme, though TLS is the default", meant);
  if (scheme !== undefined && !isPlain) reject("has a scheme that fetch cannot use");
  if (rest) reject("has a path, but a rule covers a whole host", /^\/\d+$/.test(rest) ? FORMS : meant);
  if (authority.includes("@")) reject("has a user name, but a rule names only a host");

  const bracketed = isIPv6(authority) ? `[${authority}]` : authority;
  const [, wildcard = "", name = "", portText] = /^(\*\.)?(\[.*\]|[^:]*)(?::(.*))?$/s.exec(bracketed) ?? [];
  const port = Number(portText ?? (isPlain ? 80 : 443));
  if (!/^\d+$/.test(portText ?? "0") || port < 1 || port > 65_535) reject("has no valid port", "Use 1 to 65535.");
  if (name.includes("*")) reject(`may have "*" only before a name, as in "*.example.com"`);

  const host = !/[\s%]/.test(name) && URL.canParse(`http://${name}`) ? new URL(`http://${name}`).hostname : "";
  const isAddress = /^\[|^[\d.]+$/.test(host);
  if (isAddress && wildcard) reject(`has "*" before an IP address`);
  // A URL reads "10.1" and "010.0.0.1" as addresses that few would expect.
  if (isAddress && !host.startsWith("[") && host !== name)
    reject("is an unusual form of an IP address", `Write "${host}".`);
  if (!isAddress && (host.length > 253 || !/^[\w-]{1,63}(\.[\w-]{1,63})*$/.test(host))) reject("is not a host name");
  return { host: wildcard + host, port, isPlain };
}

/** One certificate for each item given back, in one layout, so that line ends and comments do not change the hash. */
export function readCaCerts(list: Value, what: string): string[] {
  const nextStep = `Paste the text from "-----BEGIN CERTIFICATE-----" to "-----END CERTIFICATE-----".`;
  return readStrings(list, what).flatMap(({ text, value }) => {
    if (text.includes("PRIVATE KEY-----")) {
      refuse(value, `${what} holds a private key, and a function's config is not secret`, "Give only the certificate.");
    }
    const blocks = text.match(CERTIFICATE) ?? [];
    if (blocks.length === 0 || blocks.length !== text.split("-----BEGIN").length - 1) {
      refuse(value, `${what} holds something that is not a PEM certificate`, nextStep);
    }
    return blocks.map((block) => {
      try {
        return new X509Certificate(block.replace(/^[ \t]+/gm, "")).toString();
      } catch {
        refuse(value, `${what} holds a certificate that cannot be parsed`, nextStep);
      }
    });
  });
}
