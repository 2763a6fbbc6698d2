import { concatBytes, encodeText, viewOf } from "./bytes.js";

export const P256 = { name: "ECDSA", namedCurve: "P-256" } as const;
export const ECDSA_SHA256 = { name: "ECDSA", hash: "SHA-256" } as const;

const SALT_BYTES = 24;
const KEY_BYTES = 32;
const NONCE_BYTES = 12;

/** Each hash and signature has its own label, so that none can stand in for another. */
type Label =
  | "tfaas/1 claims"
  | "tfaas/1 channel binding"
  | "tfaas/1 provider id"
  | "tfaas/1 provider proof"
  | "tfaas/1 key grant"
  | "tfaas/1 function"
  | "tfaas/1 usage report"
  | "tfaas/1 receipt"
  | "tfaas/1 receipt hash"
  | "tfaas/1 receipt value"
  | "tfaas/1 receipt error"
  | "tfaas/1 message key"
  | "tfaas/1 envelope"
  | "tfaas/1 node envelope key"
  | "tfaas/1 recording"
  | "tfaas/1 effect"
  | "tfaas/1 secret mark"
  | "tfaas/1 approval";

/** The label and the fields, each behind its length. */
export function transcript(label: Label, ...fields: (string | Uint8Array)[]): Uint8Array {
  return concatBytes(
    [label, ...fields].flatMap((field) => {
      const bytes = typeof field === "string" ? encodeText(field) : field;
      const length = new Uint8Array(4);
      viewOf(length).setUint32(0, bytes.length);
      return [length, bytes];
    }),
  );
}

/** Whether these 128 hex digits are the coordinates of a point on P-256. WebCrypto can tell only asynchronously. */
export function isOnCurve(hex: string): boolean {
  const prime = 2n ** 256n - 2n ** 224n + 2n ** 192n + 2n ** 96n - 1n;
  const b = 0x5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604bn;
  const [x, y] = [BigInt(`0x${hex.slice(0, 64)}`), BigInt(`0x${hex.slice(64)}`)];
  return x < prime && y < prime && (x ** 3n - 3n * x + b - y ** 2n) % prime === 0n;
}

export async function sha256(bytes: Uint8Array): Promise<Uint8Array> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes.slice()));
}

/** `publicKey` is an uncompressed P-256 point. A malformed key verifies nothing. */
export function verifySignature(publicKey: Uint8Array, signature: Uint8Array, message: Uint8Array): Promise<boolean> {
  return verifierOf(publicKey)(signature, message);
}

/** For a key that is used again: importing one takes longer than verifying. */
export function verifierOf(publicKey: Uint8Array): (signature: Uint8Array, message: Uint8Array) => Promise<boolean> {
  let key: ReturnType<typeof crypto.subtle.importKey> | undefined;
  return async (signature, message) => {
    try {
      key ??= crypto.subtle.importKey("raw", publicKey.slice(), P256, false, ["verify"]);
      return await crypto.subtle.verify(ECDSA_SHA256, await key, signature.slice(), message.slice());
    } catch {
      return false;
    }
  };
}

/** Opens what `encrypt` in enclave/crypto/symmetric.h made. Throws unless the key and the context are its own. */
export async function unseal(sealingKey: Uint8Array, context: string, sealed: Uint8Array): Promise<Uint8Array> {
  const { subtle } = crypto;
  const info = transcript("tfaas/1 message key", sealed.subarray(0, SALT_BYTES)).slice();
  const secret = await subtle.importKey("raw", sealingKey.slice(), "HKDF", false, ["deriveBits"]);
  const hkdf = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info };
  const material = await subtle.deriveBits(hkdf, secret, 8 * (KEY_BYTES + NONCE_BYTES));
  const key = await subtle.importKey("raw", material.slice(0, KEY_BYTES), "AES-GCM", false, ["decrypt"]);
  const gcm = { name: "AES-GCM", iv: material.slice(KEY_BYTES), additionalData: encodeText(context).slice() };
  return new Uint8Array(await subtle.decrypt(gcm, key, sealed.slice(SALT_BYTES)));
}
