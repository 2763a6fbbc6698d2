import { createHash } from "node:crypto";
import type { Attestation } from "../attestation/evidence.js";
import { homePath, readIfPresent, replaceFile } from "./files.js";

/** Saves a realm's CA certificate for HTTPS callers, and gives the file's path. */
export function saveRealmCa({ realm, caCertificate }: Attestation): string {
  // An emulated host can claim any realm's id. With the hash in the name, it cannot replace that realm's file.
  const hash = createHash("sha256").update(caCertificate).digest("hex").slice(0, 32);
  const path = homePath("realms", realm, `ca-${hash}.pem`);
  if (readIfPresent(path) !== caCertificate) replaceFile(path, caCertificate);
  return path;
}
