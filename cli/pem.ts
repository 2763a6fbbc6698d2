import { createReadStream } from "node:fs";
import { TfaasError } from "../sdk/errors.js";
import { decodeFile } from "../sdk/text-files.js";
import { readUpTo } from "./input-files.js";

const MAX_FILE_BYTES = 1024 * 1024;

/** The text of the PEM file that `option` names. The enclave judges what is in it. */
export async function readPem(option: string, path: string): Promise<string> {
  const nextStep = `Check the path after ${option}.`;
  const bytes = await readUpTo(MAX_FILE_BYTES, path, createReadStream(path), nextStep);
  if (!bytes) throw new TfaasError("TOO_LARGE", `${path} is too large for PEM. ${nextStep}`);
  return decodeFile(path, bytes, `${option} takes PEM: convert DER or PKCS #12 with openssl.`);
}
