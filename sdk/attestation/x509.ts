// Certificates and CRLs (RFC 5280), in the one suite that DCAP uses. Parsing alone: each function throws on bad input.
import { concatBytes, toHex } from "../protocol/bytes.js";
import * as der from "./der.js";

// The DER of two AlgorithmIdentifiers.
const ECDSA_WITH_SHA256 = "300a06082a8648ce3d040302";
const P256_PUBLIC_KEY = "301306072a8648ce3d020106082a8648ce3d030107";
const COMMON_NAME = "2.5.4.3";
const KEY_USAGE = "2.5.29.15";
const BASIC_CONSTRAINTS = "2.5.29.19";
const SCALAR_BYTES = 32;

export const KeyUsage = { digitalSignature: 0x80, keyCertSign: 0x04, cRLSign: 0x02 } as const;

export interface Signed {
  signedBytes: Uint8Array;
  /** r then s. */
  signature: Uint8Array;
  /** A name's DER, in hex. */
  issuer: string;
  from: Date;
  until: Date;
  hasUnknownCriticalExtension: boolean;
}

export interface Certificate extends Signed {
  der: Uint8Array;
  serial: string;
  subject: string;
  commonName: string;
  /** An uncompressed P-256 point. */
  publicKey: Uint8Array;
  isCa: boolean;
  /** How many authorities may come below this one. */
  pathLength: number;
  keyUsage: number;
  extensions: Extensions;
}

export interface Crl extends Signed {
  revokedSerials: Set<string>;
}

type Extensions = Map<string, { isCritical: boolean; value: Uint8Array }>;

export function parseCertificate(bytes: Uint8Array): Certificate {
  const { fields, ...signed } = parseSigned(bytes);
  const [, serial, algorithm, issuer, validity, subject, keyInfo] = fields;
  der.check(der.uint16(der.explicit(fields, 0)) === 2 && hexOf(algorithm) === ECDSA_WITH_SHA256);
  const [keyAlgorithm, key] = der.sequence(keyInfo);
  der.check(hexOf(keyAlgorithm) === P256_PUBLIC_KEY);
  const [from, until] = der.sequence(validity);

  const extensions = parseExtensions(der.explicit(fields, 3));
  const [constraints, usage] = [BASIC_CONSTRAINTS, KEY_USAGE].map((id) => extensions.get(id)?.value);
  const [isCa, pathLength] = constraints ? der.sequence(der.parseDer(constraints)) : [];
  return {
    ...signed,
    der: bytes,
    serial: toHex(der.integerBytes(serial)),
    issuer: hexOf(issuer),
    subject: hexOf(subject),
    commonName: commonNameOf(subject),
    from: der.date(from),
    until: der.date(until),
    publicKey: der.bits(key).bytes,
    isCa: der.isTrue(isCa),
    pathLength: pathLength ? der.uint16(pathLength) : Infinity,
    keyUsage: usage ? (der.bits(der.parseDer(usage)).bytes[0] ?? 0) : 0,
    extensions,
    hasUnknownCriticalExtension: hasCritical(extensions, [BASIC_CONSTRAINTS, KEY_USAGE]),
  };
}

export function parseCrl(bytes: Uint8Array): Crl {
  const { fields, ...signed } = parseSigned(bytes);
  // The version is optional.
  const [algorithm, issuer, from, until, list] = fields.slice(der.isInteger(fields[0]) ? 1 : 0);
  der.check(hexOf(algorithm) === ECDSA_WITH_SHA256);
  const entries = der.isSequence(list) ? der.sequence(list).map(der.sequence) : [];
  // A critical one would mark a partial list, or entries of another issuer's.
  const extensions = [der.explicit(fields, 0), ...entries.map((entry) => entry[2])].map(parseExtensions);
  return {
    ...signed,
    issuer: hexOf(issuer),
    from: der.date(from),
    until: der.date(until),
    revokedSerials: new Set(entries.map(([serial]) => toHex(der.integerBytes(serial)))),
    hasUnknownCriticalExtension: extensions.some((each) => hasCritical(each, [])),
  };
}

function parseSigned(bytes: Uint8Array) {
  const [body, algorithm, signature, ...rest] = der.sequence(der.parseDer(bytes));
  const { bytes: signatureDer, unusedBits } = der.bits(signature);
  const scalars = der.sequence(der.parseDer(signatureDer)).map(der.integerBytes);
  der.check(hexOf(algorithm) === ECDSA_WITH_SHA256 && rest.length === 0 && unusedBits === 0 && scalars.length === 2);
  return { fields: der.sequence(body), signedBytes: der.encodingOf(body), signature: concatBytes(scalars.map(padded)) };
}

function padded(integer: Uint8Array): Uint8Array {
  const digits = integer[0] === 0 ? integer.subarray(1) : integer;
  der.check((integer[0] ?? 0) < 0x80 && digits.length <= SCALAR_BYTES);
  return concatBytes([new Uint8Array(SCALAR_BYTES - digits.length), digits]);
}

function parseExtensions(list: der.Node | undefined): Extensions {
  const extensions: Extensions = new Map();
  for (const fields of list ? der.sequence(list).map(der.sequence) : []) {
    const id = der.oid(fields[0]);
    der.check(!extensions.has(id));
    extensions.set(id, { isCritical: der.isTrue(fields[1]), value: der.octets(fields.at(-1)) });
  }
  return extensions;
}

function hasCritical(extensions: Extensions, known: string[]): boolean {
  return [...extensions].some(([id, { isCritical }]) => isCritical && !known.includes(id));
}

function commonNameOf(name: der.Node | undefined): string {
  const attributes = der.sequence(name).flatMap(der.set).map(der.sequence);
  const attribute = attributes.find(([type]) => der.oid(type) === COMMON_NAME);
  return attribute ? der.text(attribute[1]) : "";
}

function hexOf(node: der.Node | undefined): string {
  return toHex(der.encodingOf(node));
}
