import { isIP } from "node:net";
import type { Address } from "../channel/address.js";
import { TfaasError } from "../errors.js";

const MAX_PORT = 65_535;

export const LOOPBACK_RANGES: readonly string[] = ["127.0.0.0/8", "::1/128"];

/** Reads `ADDR:PORT`. The address is numeric, so that what is bound does not depend on a resolver. */
export function parseListenAddress(text: string): Address {
  const [, ipv6, ipv4, port] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(text) ?? [];
  const hostname = ipv6 ?? ipv4 ?? "";
  if (isIP(hostname) === (ipv6 === undefined ? 4 : 6) && Number(port) <= MAX_PORT)
    return { hostname, port: Number(port) };
  throw new TfaasError(
    "BAD_INPUT",
    `Cannot listen on ${JSON.stringify(text)}. Give a numeric address and a port, such as 127.0.0.1:8443 or [::1]:0.`,
  );
}
