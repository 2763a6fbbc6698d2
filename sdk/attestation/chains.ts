// Certificate paths and revocation. DCAP's chains have fixed shapes, so no path need be searched for.
import { decodeText, equalBytes } from "../protocol/bytes.js";
import { verifySignature } from "../protocol/crypto.js";
import { Flaw, readItem } from "./flaw.js";
import { pemBlocks } from "./pem.js";
import { KeyUsage, parseCertificate, parseCrl, type Certificate, type Crl, type Signed } from "./x509.js";

/** With the words that a refusal uses for it. */
export type Named<T> = T & { item: string };

/** The DER of each certificate, the root last. */
export function splitChain(name: string, pem: Uint8Array, length: 2): [Uint8Array, Uint8Array];
export function splitChain(name: string, pem: Uint8Array, length: 3): [Uint8Array, Uint8Array, Uint8Array];
export function splitChain(name: string, pem: Uint8Array, length: number): Uint8Array[] {
  const blocks = readItem(name, () => pemBlocks(decodeText(pem), "CERTIFICATE"));
  if (blocks.length !== length) throw new Flaw(`${name} has length ${blocks.length}, not ${length}`);
  return blocks;
}

export function readCertificate(item: string, der: Uint8Array): Named<Certificate> {
  return { ...readItem(item, () => parseCertificate(der)), item };
}

/** Checks all but dates and revocation. The last certificate is taken on trust, so its own signature is moot. */
export async function verifyChain(chain: readonly Named<Certificate>[]): Promise<void> {
  chain.forEach(checkExtensionsKnown);
  for (const [authoritiesBelow, issuer] of chain.slice(1).entries()) {
    if (!issuer.isCa) throw new Flaw(`${issuer.item} is not a certificate authority`);
    if (!(issuer.keyUsage & KeyUsage.keyCertSign)) throw new Flaw(`${issuer.item} may not sign certificates`);
    if (issuer.pathLength < authoritiesBelow) throw new Flaw(`${issuer.item} may have no authority below it`);
  }
  for (const [index, certificate] of chain.entries()) {
    const issuer = chain[index + 1];
    if (issuer === undefined) break;
    if (certificate.subject === issuer.subject) throw new Flaw(`${certificate.item} is its own issuer`);
    await checkSignedBy(certificate, issuer);
  }
}

/** For the end of a chain, whose key signs a report or a document. */
export function checkSignsData({ item, isCa, keyUsage }: Named<Certificate>): void {
  if (isCa || !(keyUsage & KeyUsage.digitalSignature)) throw new Flaw(`${item} may not sign data`);
}

export async function verifyCrl(item: string, bytes: Uint8Array, issuer: Named<Certificate>): Promise<Named<Crl>> {
  const crl = { ...readItem(item, () => parseCrl(bytes)), item };
  if (!(issuer.keyUsage & KeyUsage.cRLSign)) throw new Flaw(`${issuer.item} may not sign CRLs`);
  await checkSignedBy(crl, issuer);
  checkExtensionsKnown(crl);
  return crl;
}

/** `crl` is that of the certificate's issuer. */
export function checkNotRevoked({ item, serial }: Named<Certificate>, crl: Crl): void {
  if (crl.revokedSerials.has(serial)) throw new Flaw(`${item} is revoked`);
}

/** A renewed certificate is the same authority. */
export function isSameAuthority(a: Certificate, b: Certificate): boolean {
  return a.subject === b.subject && equalBytes(a.publicKey, b.publicKey);
}

async function checkSignedBy(signed: Named<Signed>, issuer: Named<Certificate>): Promise<void> {
  const { signature, signedBytes } = signed;
  if (signed.issuer === issuer.subject && (await verifySignature(issuer.publicKey, signature, signedBytes))) return;
  throw new Flaw(`${signed.item} is not signed by ${issuer.item}`);
}

function checkExtensionsKnown({ item, hasUnknownCriticalExtension }: Named<Signed>): void {
  if (hasUnknownCriticalExtension) throw new Flaw(`${item} has an unknown critical extension`);
}
