import { op } from "../core/ops.js";

export const encodeUtf8 = op<(text: string) => Uint8Array<ArrayBuffer>>("encodeUtf8");
/** Keeps a byte order mark, and replaces what is not valid. */
export const decodeUtf8 = op<(bytes: ArrayBufferLike | ArrayBufferView) => string>("decodeUtf8");
export const isUtf8 = op<(bytes: ArrayBufferLike | ArrayBufferView) => boolean>("isUtf8");
