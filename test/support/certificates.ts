import { KeyObject, type webcrypto } from "node:crypto";
import { isIP } from "node:net";
import {
  BasicConstraintsExtension,
  SubjectAlternativeNameExtension,
  X509CertificateGenerator,
  type Extension,
} from "@peculiar/x509";
import { ECDSA_SHA256, P256 } from "../../sdk/protocol/crypto.js";

export const daysFromNow = (days: number): Date => new Date(Math.floor(Date.now() / 1000 + days * 86_400) * 1000);

export interface Signer {
  keys: webcrypto.CryptoKeyPair;
  publicKey: Buffer;
  sign(message: Uint8Array): Promise<Buffer>;
}

export interface Certified extends Signer {
  name: string;
  pem: string;
  serial: string;
}

export async function makeSigner(): Promise<Signer> {
  const keys = await crypto.subtle.generateKey(P256, true, ["sign", "verify"]);
  return {
    keys,
    publicKey: Buffer.from(await crypto.subtle.exportKey("raw", keys.publicKey)),
    sign: async (message) => Buffer.from(await crypto.subtle.sign(ECDSA_SHA256, keys.privateKey, message)),
  };
}

export interface CertificateOptions {
  /** Without one, the certificate is self-signed. */
  issuer?: Certified;
  ca?: boolean;
  pathLength?: number;
  extensions?: Extension[];
  /** When it is valid, in days from now. */
  days?: [number, number];
  /** The names and addresses that it is for. */
  hosts?: string[];
  hash?: string;
  /** In DER. The key to certify, in place of a new one. */
  publicKey?: Uint8Array<ArrayBuffer> | ArrayBuffer;
}

export async function certify(
  name: string,
  {
    issuer,
    ca = false,
    pathLength,
    extensions = [],
    days = [-1, 1],
    hosts,
    publicKey,
    hash = "SHA-256",
  }: CertificateOptions = {},
): Promise<Certified> {
  const signer = await makeSigner();
  const names = hosts?.map((value) => ({ type: isIP(value) ? ("ip" as const) : ("dns" as const), value }));
  const certificate = await X509CertificateGenerator.create(
    {
      subject: `CN=${name}`,
      issuer: `CN=${issuer?.name ?? name}`,
      notBefore: daysFromNow(days[0]),
      notAfter: daysFromNow(days[1]),
      signingAlgorithm: { ...ECDSA_SHA256, hash },
      publicKey: publicKey ?? signer.keys.publicKey,
      signingKey: (issuer ?? signer).keys.privateKey,
      extensions: [
        new BasicConstraintsExtension(ca, pathLength),
        ...extensions,
        ...(names ? [new SubjectAlternativeNameExtension(names)] : []),
      ],
    },
    crypto,
  );
  return { ...signer, name, serial: certificate.serialNumber, pem: `${certificate.toString("pem")}\n` };
}

export async function tlsIdentity(options?: CertificateOptions): Promise<{ key: string | Buffer; cert: string }> {
  const { keys, pem } = await certify("localhost", options);
  return { key: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }), cert: pem };
}
