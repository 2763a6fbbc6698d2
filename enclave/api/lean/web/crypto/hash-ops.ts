// The one hash is SHA-256, so names go unread. See enclave/lean/ops/suite.cc for all ops of this folder.
import { op } from "../../../core/ops.js";
import type { Bytes, ByteSource } from "../../../web/crypto/hash-ops.js";

const sha256 = op<(data: ByteSource) => Bytes>("sha256");
const hmacSha256 = op<(key: ByteSource, data: ByteSource) => Bytes>("hmacSha256");
export const secretsEqual = op<(first: ByteSource, second: ByteSource) => boolean>("secretsEqual");

/** WebCrypto gives all of its data at once. */
interface Hmac {
  key: ByteSource;
  data: ByteSource;
}

export const digest = (_name: string, data: ByteSource): Bytes => sha256(data);
export const hmacStart = (_name: string, key: ByteSource): Hmac => ({ key, data: new Uint8Array() });
export const hmacUpdate = (hmac: Hmac, data: ByteSource): void => void (hmac.data = data);
export const hmacFinish = ({ key, data }: Hmac): Bytes => hmacSha256(key, data);
