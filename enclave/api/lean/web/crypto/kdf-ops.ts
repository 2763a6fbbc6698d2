import { op } from "../../../core/ops.js";
import type { Bytes, ByteSource } from "../../../web/crypto/hash-ops.js";

type Inputs = [key: ByteSource, salt: ByteSource, info: ByteSource, size: number];

const hkdfSha256 = op<(...inputs: Inputs) => Bytes>("hkdfSha256");

export const hkdf = (_digest: string, ...inputs: Inputs): Bytes => hkdfSha256(...inputs);
