// Hashes an input or an output as enclave/accounting/digester.cc does.
import { Encoding } from "../../generated/tfaas/channel_pb.js";
import { decodeText, encodeText, toHex } from "../protocol/bytes.js";
import { sha256, transcript } from "../protocol/crypto.js";
import { canonicalJson } from "./canonical-json.js";
import type { Form } from "./format.js";

export interface Digest {
  form: Form;
  sha256: Uint8Array;
}

/** A value as the wire has it. */
export interface Encoded {
  encoding: Encoding;
  payload: Uint8Array;
}

export async function digestOfBytes(form: Form, bytes: Uint8Array): Promise<Digest> {
  return { form, sha256: await sha256(bytes) };
}

export function digestOfValue({ encoding, payload }: Encoded): Promise<Digest> {
  if (encoding === Encoding.BYTES) return digestOfBytes("bytes", payload);
  const canonical = canonicalFormOf(payload);
  return canonical === undefined ? digestOfBytes("verbatim", payload) : digestOfBytes("json", encodeText(canonical));
}

/** The enclave chose `form` by the body's content type. */
export function digestOfBody(form: Form, body: Uint8Array): Promise<Digest> {
  if (form === "json") return digestOfValue({ encoding: Encoding.JSON, payload: body });
  return digestOfBytes(form === "bytes" ? "bytes" : "verbatim", body);
}

export const digestOfNoValues = (): Promise<Digest> => digestOfBytes("values", new Uint8Array());

export async function withNextValue(earlier: Digest, value: Encoded): Promise<Digest> {
  const next = await digestOfValue(value);
  return digestOfBytes("values", transcript("tfaas/1 receipt value", earlier.sha256, next.form, next.sha256));
}

export function digestOfError(code: string, message: string): Promise<Digest> {
  return digestOfBytes("error", transcript("tfaas/1 receipt error", code, message));
}

/** As a receipt has it. */
export async function saltedHash(salt: Uint8Array, role: "request" | "input" | "output", digest: Digest) {
  const key = await crypto.subtle.importKey("raw", salt.slice(), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const hashed = transcript("tfaas/1 receipt hash", role, digest.form, digest.sha256);
  return toHex(new Uint8Array(await crypto.subtle.sign("HMAC", key, hashed.slice())));
}

function canonicalFormOf(json: Uint8Array): string | undefined {
  let value: unknown;
  try {
    value = JSON.parse(decodeText(json));
  } catch {
    return undefined;
  }
  return canonicalJson(value);
}
