import { op } from "../../core/ops.js";
import type { Bytes, ByteSource } from "./hash-ops.js";

export const pbkdf2 =
  op<(digest: string, password: ByteSource, salt: ByteSource, iterations: number, size: number) => Bytes>("pbkdf2");
export const hkdf =
  op<(digest: string, key: ByteSource, salt: ByteSource, info: ByteSource, size: number) => Bytes>("hkdf");
export const scrypt =
  op<(password: ByteSource, salt: ByteSource, N: number, r: number, p: number, size: number) => Bytes>("scrypt");
