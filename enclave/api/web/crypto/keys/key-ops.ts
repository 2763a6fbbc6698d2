// enclave/ops/crypto/ says what the arguments are.
import { op, type Handle } from "../../../core/ops.js";
import type { Bytes, ByteSource } from "../hash-ops.js";

export type KeyHandle = Handle<"key">;
export type KeyType = "RSA" | "RSA-PSS" | "EC" | "ED25519" | "ED448" | "X25519" | "X448";
type KeyFacts = [KeyType, bits: number, curve?: string, digest?: string, maskDigest?: string, saltBytes?: number];
type Padding = [padding: number | undefined, saltBytes: number | undefined];
export type RsaOp = (key: KeyHandle, data: ByteSource, padding: number, digest?: string, label?: ByteSource) => Bytes;

export const RSA_PADDING = { pkcs1: 1, none: 3, oaep: 4, x931: 5, pss: 6 };

export const listCurves = op<() => string[]>("listCurves");
export const generateKey =
  op<(type: KeyType, ...options: (string | number | Bytes | undefined)[]) => KeyHandle>("generateKey");
export const makeRsaKey = op<(...numbers: Bytes[]) => KeyHandle>("makeRsaKey");
export const makeEcKey = op<(curve: string, point: ByteSource, scalar?: ByteSource) => KeyHandle>("makeEcKey");
export const makeRawKey = op<(type: KeyType, bytes: ByteSource, isPrivate: boolean) => KeyHandle>("makeRawKey");
export const ecPublicPoint = op<(curve: string, scalar: ByteSource) => Bytes>("ecPublicPoint");
export const describeKey = op<(key: KeyHandle) => KeyFacts>("describeKey");
export const keyParts = op<(key: KeyHandle, withPrivate: boolean) => [Bytes, Bytes, ...Bytes[]]>("keyParts");

export const readKey = op<(label: string, der: ByteSource, passphrase?: ByteSource) => KeyHandle>("readKey");
export const readPem = op<(pem: ByteSource, passphrase?: ByteSource) => (string | Bytes)[]>("readPem");
export const writeKey =
  op<
    (
      key: KeyHandle,
      isPrivate: boolean,
      structure: string,
      format: string,
      cipher?: string,
      passphrase?: ByteSource,
    ) => Bytes
  >("writeKey");

export const signDigest = op<(key: KeyHandle, name: string, digest: Bytes, ...rsa: Padding) => Bytes>("signDigest");
export const verifyDigest =
  op<(key: KeyHandle, name: string, digest: Bytes, ...rest: [...Padding, signature: Uint8Array]) => boolean>(
    "verifyDigest",
  );
export const signMessage = op<(key: KeyHandle, message: ByteSource) => Bytes>("signMessage");
export const verifyMessage =
  op<(key: KeyHandle, message: ByteSource, signature: Uint8Array) => boolean>("verifyMessage");
export const signatureToPair = op<(der: Bytes, scalarBytes: number) => Bytes>("signatureToPair");
export const signatureFromPair = op<(r: Uint8Array, s: Uint8Array) => Bytes>("signatureFromPair");

export const rsaEncrypt = op<RsaOp>("rsaEncrypt");
export const rsaDecrypt = op<RsaOp>("rsaDecrypt");
export const rsaSign = op<RsaOp>("rsaSign");
export const rsaRecover = op<RsaOp>("rsaRecover");
export const agree = op<(ours: KeyHandle, theirs: KeyHandle) => Bytes>("agree");
