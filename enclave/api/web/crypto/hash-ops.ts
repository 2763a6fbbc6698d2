import { op, type Handle } from "../../core/ops.js";

export type Bytes = Uint8Array<ArrayBuffer>;
export type ByteSource = ArrayBufferLike | ArrayBufferView;

export const listDigests = op<() => string[]>("listDigests");
/** In bytes; 0 where the caller chooses. */
export const digestSize = op<(name: string) => number>("digestSize");
export const digest = op<(name: string, data: ByteSource) => Bytes>("digest");

export const hashStart = op<(name: string) => Handle<"hash">>("hashStart");
export const hashCopy = op<(hash: Handle<"hash">) => Handle<"hash">>("hashCopy");
export const hashUpdate = op<(hash: Handle<"hash">, data: ByteSource) => void>("hashUpdate");
export const hashFinish = op<(hash: Handle<"hash">, sizeBytes?: number) => Bytes>("hashFinish");

export const hmacStart = op<(name: string, key: ByteSource) => Handle<"hmac">>("hmacStart");
export const hmacUpdate = op<(hmac: Handle<"hmac">, data: ByteSource) => void>("hmacUpdate");
export const hmacFinish = op<(hmac: Handle<"hmac">) => Bytes>("hmacFinish");

/** Takes the same time wherever they differ. */
export const secretsEqual = op<(first: ByteSource, second: ByteSource) => boolean>("secretsEqual");
