// Quotes and their certificates, written independently of the enclave's, so that exactly one thing can be wrong.
import { createHash, X509Certificate } from "node:crypto";
import { Extension, KeyUsageFlags, KeyUsagesExtension } from "@peculiar/x509";
import { Enumerated, Integer, ObjectIdentifier, OctetString, Sequence, type AsnType } from "asn1js";
import { certify, makeSigner, type CertificateOptions, type Certified } from "./certificates.js";

export const FORGED_MEASUREMENT = "ab".repeat(32);
export const FORGED_SIGNER = "cd".repeat(32);
export const FMSPC = "00906ED50000";
/** Every security version number of the platform and of its quoting enclave. It needs two bytes in DER. */
export const SVN = 200;
const SGX = "1.2.840.113741.1.13.1";

export type Role = "root" | "ca" | "pck" | "signer";
export type Chain = Record<Role, Certified> & { fingerprint: string };
export type ChainOptions = Partial<Record<Role, CertificateOptions & { name?: string; usage?: KeyUsageFlags }>>;

/** A root, and below it a PCK CA with its platform, and the signer of TCB documents. */
export async function makeChain(options: ChainOptions = {}): Promise<Chain> {
  const issue = (role: Role, defaultName: string, defaults: CertificateOptions) => {
    const usual = defaults.ca ? KeyUsageFlags.keyCertSign | KeyUsageFlags.cRLSign : KeyUsageFlags.digitalSignature;
    const { name = defaultName, usage = usual, extensions = [], ...rest } = { ...defaults, ...options[role] };
    return certify(name, { ...rest, extensions: [new KeyUsagesExtension(usage, true), ...extensions] });
  };
  const root = await issue("root", "Root", { ca: true, pathLength: 1 });
  const ca = await issue("ca", "Authority", { issuer: root, ca: true, pathLength: 0 });
  const pck = await issue("pck", "Platform", { issuer: ca, extensions: [sgxExtension()] });
  const signer = await issue("signer", "Test SGX TCB Signing", { issuer: root });
  return { root, ca, pck, signer, fingerprint: sha256(new X509Certificate(root.pem).raw).toString("hex") };
}

export function sgxExtension(svnCount = 17): Extension {
  const list = (value: AsnType[]) => new Sequence({ value });
  const field = (id: string, value: AsnType) => list([new ObjectIdentifier({ value: `${SGX}.${id}` }), value]);
  const bytes = (hex: string) => new OctetString({ valueHex: Uint8Array.from(Buffer.from(hex, "hex")) });
  const svns = Array.from({ length: svnCount }, (_, index) => field(`2.${index + 1}`, new Integer({ value: SVN })));
  const fields = list([
    field("1", bytes("11".repeat(16))),
    field("2", list([...svns, field("2.18", bytes(SVN.toString(16).repeat(16)))])),
    field("3", bytes("0000")),
    field("4", bytes(FMSPC)),
    field("5", new Enumerated({ value: 0 })),
  ]);
  return new Extension(SGX, false, fields.toBER());
}

export interface QuoteOptions {
  version?: 3 | 4;
  /** The report's data is the hash of this. */
  committed?: Uint8Array;
  debug?: boolean | undefined;
  debugQe?: boolean;
  measurement?: string | undefined;
  /** In place of the platform's certificate, its CA and the root. */
  certificates?: Certified[];
}

export async function forgeQuote({ pck, ca, root }: Chain, options: QuoteOptions = {}): Promise<Buffer> {
  const { version = 3, committed = Buffer.alloc(0), certificates = [pck, ca, root] } = options;
  const attestation = await makeSigner();
  const attestationKey = attestation.publicKey.subarray(1);
  const authenticationData = Buffer.alloc(32, 7);
  const qeReport = report(Buffer.concat([attestationKey, authenticationData]), options.debugQe);
  const header = Buffer.concat([littleEndian(version, 2), littleEndian(2, 2), Buffer.alloc(44)]);
  const signed = Buffer.concat([header, report(committed, options.debug, options.measurement)]);
  const qePart = Buffer.concat([
    qeReport,
    await pck.sign(qeReport),
    sized(authenticationData, 2),
    littleEndian(5, 2),
    sized(Buffer.from(pemOf(certificates)), 4),
  ]);
  const certification = version === 3 ? [qePart] : [littleEndian(6, 2), sized(qePart, 4)];
  const proof = Buffer.concat([await attestation.sign(signed), attestationKey, ...certification]);
  return Buffer.concat([signed, sized(proof, 4)]);
}

export const pemOf = (certificates: Certified[]): string => certificates.map(({ pem }) => pem).join("");

function report(committed: Uint8Array, debug = false, measurement = FORGED_MEASUREMENT): Buffer {
  const bytes = Buffer.alloc(384);
  bytes[16] = 0x03;
  bytes[48] = debug ? 0x07 : 0x05;
  bytes.write(measurement, 64, "hex");
  bytes.write(FORGED_SIGNER, 128, "hex");
  bytes.writeUInt16LE(1, 256);
  bytes.writeUInt16LE(SVN, 258);
  sha256(committed).copy(bytes, 320);
  return bytes;
}

const sha256 = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest();
const sized = (bytes: Buffer, lengthBytes: number) => Buffer.concat([littleEndian(bytes.length, lengthBytes), bytes]);

function littleEndian(value: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  bytes.writeUIntLE(value, 0, length);
  return bytes;
}
