import { TfaasError } from "../errors.js";

const HTTPS_PORT = 443;
// A host that listens on every interface is reached through loopback.
const WILDCARDS = new Map([
  ["0.0.0.0", "127.0.0.1"],
  ["::", "::1"],
]);

// As a URL spells them.
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\]|\[::ffff:7f[0-9a-f]{2}:[0-9a-f]+\])$/;

export interface Address {
  /** A name or a numeric address, without brackets. */
  hostname: string;
  port: number;
}

/** Reads `name[:port]` or an `https://` URL. */
export function parseAddress(text: string): Address {
  const spelled = text.includes("://") ? text : `https://${text}`;
  const url = URL.canParse(spelled) ? new URL(spelled) : undefined;
  if (url?.protocol !== "https:" || url.href !== `${url.origin}/` || url.port === "0") {
    throw new TfaasError(
      "BAD_INPUT",
      `${JSON.stringify(text)} is not a host. Give name[:port], an https:// URL with no path, or "local".`,
    );
  }
  const hostname = url.hostname.replace(/^\[|\]$/g, "");
  return { hostname: WILDCARDS.get(hostname) ?? hostname, port: url.port === "" ? HTTPS_PORT : Number(url.port) };
}

/** Reads the nodes of one realm, with commas between them. */
export function parseAddresses(text: string): [Address, ...Address[]] {
  const [first = "", ...others] = text.split(",").map((part) => part.trim());
  return [parseAddress(first), ...others.map(parseAddress)];
}

export function formatAddress({ hostname, port }: Address): string {
  return `${hostname.includes(":") ? `[${hostname}]` : hostname}:${port}`;
}

/** Judges the name as written: DNS must not be able to turn a remote host into a local one. */
export function isLoopback(hostname: string): boolean {
  const url = `https://${formatAddress({ hostname, port: HTTPS_PORT })}`;
  return URL.canParse(url) && LOOPBACK.test(hostname.includes(":") ? new URL(url).hostname : hostname);
}
