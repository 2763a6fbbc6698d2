import { fromBinary } from "@bufbuild/protobuf";
import { UsageLabelsSchema, type UsageLabels, type UsageReport } from "../../generated/tfaas/usage_pb.js";
import { encodeText } from "../protocol/bytes.js";
import { transcript } from "../protocol/crypto.js";

const SALT_BYTES = 24;
const KEY_BYTES = 32;
const NONCE_BYTES = 12;

/** The names and tags of a report's rows, as `sealed_labels` in usage.proto describes them. */
export async function openLabels({ sealedLabels }: UsageReport, labelKey: Uint8Array): Promise<UsageLabels> {
  const { subtle } = crypto;
  const info = transcript("tfaas/1 message key", sealedLabels.subarray(0, SALT_BYTES)).slice();
  const secret = await subtle.importKey("raw", labelKey.slice(), "HKDF", false, ["deriveBits"]);
  const hkdf = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info };
  const material = await subtle.deriveBits(hkdf, secret, 8 * (KEY_BYTES + NONCE_BYTES));
  const key = await subtle.importKey("raw", material.slice(0, KEY_BYTES), "AES-GCM", false, ["decrypt"]);
  const additionalData = encodeText("tfaas/1 usage labels").slice();
  const gcm = { name: "AES-GCM", iv: material.slice(KEY_BYTES), additionalData };
  return fromBinary(UsageLabelsSchema, new Uint8Array(await subtle.decrypt(gcm, key, sealedLabels.slice(SALT_BYTES))));
}
