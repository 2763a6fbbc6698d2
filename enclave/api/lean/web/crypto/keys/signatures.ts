import { op } from "../../../../core/ops.js";
import type { Bytes } from "../../../../web/crypto/hash-ops.js";
import type { P256Key } from "./key-ops.js";

const sign = op<(scalar: Bytes | undefined, digest: Bytes) => Bytes>("p256Sign");
const verify = op<(point: Bytes, digest: Bytes, signature: Bytes) => boolean>("p256Verify");

export const signHashed = ({ handle }: { handle: P256Key }, digest: Bytes): Bytes => sign(handle.scalar, digest);

export function verifyHashed({ handle }: { handle: P256Key }, digest: Bytes, signature: Bytes): boolean {
  return verify(handle.point, digest, signature);
}
