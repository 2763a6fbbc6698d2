import { TfaasError } from "../errors.js";

const MIB = 1024 * 1024;

export const MAX_PAYLOAD_BYTES = 32 * MIB;
export const MAX_DEPLOY_BYTES = 128 * MIB;
export const MAX_SECRET_BYTES = 64 * 1024;
/** Of all the secrets that one request sets. */
export const MAX_SECRETS_BYTES = 4 * MIB;
/** Room for the largest reply, which is a manifest of 256 KiB or a page of a list. */
export const MAX_REPLY_HEAD_BYTES = MIB;

export function checkSize(what: string, bytes: number, limitBytes: number, nextStep: string): void {
  if (bytes <= limitBytes) return;
  const size = bytes.toLocaleString("en");
  throw new TfaasError("TOO_LARGE", `${what} is ${size} bytes, past the limit of ${limitBytes / MIB} MiB. ${nextStep}`);
}
