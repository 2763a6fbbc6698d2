import type { Domain as DomainMessage } from "../generated/tfaas/channel_pb.js";
import type { Link } from "./channel/link.js";
import { TfaasError } from "./errors.js";
import { encodeText } from "./protocol/bytes.js";
import { parseHostname } from "./protocol/hostnames.js";
import { expectReply } from "./protocol/replies.js";

const MAX_PEM_BYTES = 24 * 1024;

/**
 * One of the provider's own names.
 *
 * @example
 * const waiting = (await client.listDomains()).filter(({ status }) => status !== "active");
 */
export interface Domain {
  hostname: string;
  /** The function that it serves. */
  name: string;
  /** By this machine's clock, for `expired`. */
  status: "active" | "needs-certificate" | "expired" | "not-granted";
  /** Of its certificate, in ISO 8601. */
  expiresAt?: string;
  /** Where the key that it is served with was made. */
  key?: "enclave" | "imported";
  /** From `addDomain` without a certificate: a request for one, in PEM. */
  csr?: string;
}

/**
 * What a domain is served with, in PEM.
 *
 * @example
 * await client.addDomain("app.example.com", "app", { cert: readFileSync("fullchain.pem", "utf8") });
 */
export interface DomainCredentials {
  /** The name's certificate, and then those that certify it. */
  cert?: string | undefined;
  /** Leave it out for a key that the enclave already has. */
  key?: string | undefined;
}

export async function addDomain(link: Link, hostname: string, name: string, given: DomainCredentials): Promise<Domain> {
  const value = {
    hostname: parseHostname(hostname),
    functionName: name,
    ...(given.cert !== undefined && { chain: tidyPem(given.cert, "certificate chain") }),
    ...(given.key !== undefined && { privateKey: tidyPem(given.key, "key") }),
  };
  return domainOf(expectReply(await link.send({ message: { case: "addDomain", value } }), "domain"));
}

export async function listDomains(link: Link): Promise<Domain[]> {
  const domains: Domain[] = [];
  for (;;) {
    const message = { case: "listDomains", value: { afterHostname: domains.at(-1)?.hostname ?? "" } } as const;
    const page = expectReply(await link.send({ message, readOnly: true }), "domainList");
    domains.push(...page.domains.map(domainOf));
    if (!page.hasMore || page.domains.length === 0) return domains;
  }
}

export async function deleteDomain(link: Link, hostname: string): Promise<void> {
  const message = { case: "deleteDomain", value: { hostname: parseHostname(hostname) } } as const;
  expectReply(await link.send({ message }), "done");
}

/** OpenSSL needs each marker alone at the start of a line, which pasting, or joining two files, can undo. */
function tidyPem(pem: string, what: string): string {
  if (typeof pem !== "string") throw new TfaasError("BAD_INPUT", `The ${what} must be a string. Read it as "utf8".`);
  const lines = pem.replace(/-----(BEGIN|END) [A-Z0-9 ]+-----/g, "\n$&\n").split(/[\r\n]/);
  const tidy = lines.flatMap((line) => (line.trim() ? `${line.trim()}\n` : [])).join("");
  if (encodeText(tidy).length <= MAX_PEM_BYTES) return tidy;
  throw new TfaasError("TOO_LARGE", `The ${what} is past the limit of 24 KiB. Leave out all that it does not need.`);
}

function domainOf(domain: DomainMessage): Domain {
  const { hostname, functionName: name, isGranted, isKeyImported, certificateRequest: csr } = domain;
  const expiry = domain.expiresAtS === 0n ? undefined : new Date(Number(domain.expiresAtS) * 1000);
  const standing = !expiry ? "needs-certificate" : expiry < new Date() ? "expired" : "active";
  return {
    hostname,
    name,
    status: isGranted ? standing : "not-granted",
    ...(expiry && { expiresAt: expiry.toISOString(), key: isKeyImported ? "imported" : "enclave" }),
    ...(csr && { csr }),
  };
}
