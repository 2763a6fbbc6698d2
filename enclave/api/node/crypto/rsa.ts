import { RSA_PADDING, rsaDecrypt, rsaEncrypt, rsaRecover, rsaSign, type RsaOp } from "../../web/crypto/keys/key-ops.js";
import { toBuffer, toBytes, withCodes } from "./common.js";
import { digestNamed } from "./digest-names.js";
import { toAsymmetricKey } from "./key-import.js";

interface RsaOptions {
  padding?: number;
  oaepHash?: string;
  oaepLabel?: unknown;
  encoding?: string;
}

export const publicEncrypt = method(rsaEncrypt, "public", RSA_PADDING.oaep);
export const privateDecrypt = method(rsaDecrypt, "private", RSA_PADDING.oaep);
export const privateEncrypt = method(rsaSign, "private", RSA_PADDING.pkcs1);
export const publicDecrypt = method(rsaRecover, "public", RSA_PADDING.pkcs1);

function method(apply: RsaOp, needed: "public" | "private", usualPadding: number) {
  return (keyInput: unknown, data: unknown) => {
    const { handle } = toAsymmetricKey(keyInput, needed);
    const { padding = usualPadding, oaepHash = "sha1", oaepLabel = "", encoding } = keyInput as RsaOptions;
    const bytes = toBytes(data, "buffer", encoding);
    const oaep: [string?, Uint8Array?] =
      padding === RSA_PADDING.oaep ? [digestNamed(oaepHash), toBytes(oaepLabel, "key.oaepLabel", encoding)] : [];
    return toBuffer(withCodes(() => apply(handle, bytes, padding, ...oaep), "RSA_"));
  };
}
