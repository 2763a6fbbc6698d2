import { op, type Handle } from "../../core/ops.js";
import type { Bytes, ByteSource } from "./hash-ops.js";

export type CipherHandle = Handle<"cipher">;

export const listCiphers = op<() => string[]>("listCiphers");
export const describeCipher =
  op<(name: string) => [keyBytes: number, ivBytes: number, blockBytes: number, nid: number]>("describeCipher");
export const cipherStart =
  op<(name: string, encrypts: boolean, key: ByteSource, iv: ByteSource) => CipherHandle>("cipherStart");
export const cipherSetPadding = op<(cipher: CipherHandle, pads: boolean) => void>("cipherSetPadding");
export const cipherAuthenticate = op<(cipher: CipherHandle, data: ByteSource) => void>("cipherAuthenticate");
export const cipherUpdate = op<(cipher: CipherHandle, data: ByteSource) => Bytes>("cipherUpdate");
/** A cipher that authenticates takes a tag to decrypt, and gives one of 16 bytes when it encrypts. */
export const cipherFinish = op<(cipher: CipherHandle, tag?: ByteSource) => [last: Bytes, tag?: Bytes]>("cipherFinish");
