// The one cipher is AES-GCM, and WebCrypto gives all of its data at once.
import { op } from "../../../core/ops.js";
import { secretsEqual, type Bytes, type ByteSource } from "../../../web/crypto/hash-ops.js";

type Start = [encrypts: boolean, key: ByteSource, iv: ByteSource];

interface Gcm {
  start: Start;
  context: ByteSource;
  tag: Bytes;
}

const aesGcm = op<(...inputs: [...Start, context: ByteSource, data: ByteSource]) => [Bytes, tag: Bytes]>("aesGcm");

export function cipherStart(_name: string, ...start: Start): Gcm {
  return { start, context: new Uint8Array(), tag: new Uint8Array() };
}

export function cipherAuthenticate(gcm: Gcm, data: ByteSource): void {
  gcm.context = data;
}

export function cipherUpdate(gcm: Gcm, data: ByteSource): Bytes {
  const [output, tag] = aesGcm(...gcm.start, gcm.context, data);
  gcm.tag = tag;
  return output;
}

export function cipherFinish({ tag }: Gcm, claimed?: Bytes): [last: Bytes, tag: Bytes] {
  if (claimed && !secretsEqual(tag.subarray(0, claimed.length), claimed)) throw new Error("The data is not authentic");
  return [new Uint8Array(), tag];
}
