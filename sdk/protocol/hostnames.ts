import { TfaasError } from "../errors.js";

// The last label starts with a letter, which no address does.
const HOSTNAME = /^(?=.{1,253}$)(?:[a-z0-9-]{1,63}\.)*[a-z][a-z0-9-]{0,62}$/;

/** A domain's one spelling: in lower case and punycode, with no final dot. */
export function parseHostname(name: string): string {
  const url = `https://${name}`;
  const isBare = typeof name === "string" && !/[\s/\\:@?#%]/.test(name) && URL.canParse(url);
  const hostname = isBare ? new URL(url).hostname.replace(/\.$/, "") : "";
  if (HOSTNAME.test(hostname)) return hostname;
  throw new TfaasError(
    "BAD_INPUT",
    `${JSON.stringify(name)} is not a domain. Give one host name, such as app.example.com: no address, wildcard, ` +
      `port or https://.`,
  );
}
