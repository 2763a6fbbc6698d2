// One file for each name that the operator has granted, so that no name can have two providers.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { create, toBinary } from "@bufbuild/protobuf";
import { DomainGrantSchema } from "../../generated/tfaas/host_pb.js";
import { TfaasError } from "../errors.js";
import { parseHostname } from "../protocol/hostnames.js";
import { readMessage, removeDurably, writeDurably } from "./durable.js";
import { hostStatus } from "./status.js";

const FORMAT_VERSION = 1;

const grantPath = (dataDir: string, hostname: string) => join(dataDir, "admission", "domains", hostname);

/** The names that are granted to a provider, in order. */
export function domainsOf(dataDir: string, provider: string): string[] {
  const folder = grantPath(dataDir, "");
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => !name.startsWith(".")) : [];
  return names.filter((name) => readMessage(DomainGrantSchema, grantPath(dataDir, name))?.provider === provider).sort();
}

/** The enclave ignores a grant of one of the realm's names. This says so early, where it can tell. */
export function grantable(dataDir: string, domain: string): string {
  const hostname = parseHostname(domain);
  const realmNames = hostStatus(dataDir)?.tlsNames ?? ["localhost"];
  if (!realmNames.includes(hostname) && !hostname.endsWith(".tfaas.internal")) return hostname;
  throw new TfaasError("BAD_INPUT", `${hostname} is the realm's own name, which all providers share. Grant another.`);
}

export function writeGrant(dataDir: string, hostname: string, provider: string): void {
  const grant = create(DomainGrantSchema, { formatVersion: FORMAT_VERSION, provider });
  writeDurably(grantPath(dataDir, hostname), toBinary(DomainGrantSchema, grant));
}

export function removeGrant(dataDir: string, hostname: string): void {
  removeDurably(grantPath(dataDir, hostname));
}
