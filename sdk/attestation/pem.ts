import { base64Decode } from "@bufbuild/protobuf/wire";

/** The DER in each PEM block with this label. Throws on bad base64. */
export function pemBlocks(text: string, label: "CERTIFICATE" | "X509 CRL"): Uint8Array[] {
  const blocks = text.matchAll(new RegExp(`-----BEGIN ${label}-----([^-]+)-----END ${label}-----`, "g"));
  return Array.from(blocks, ([, base64 = ""]) => base64Decode(base64));
}
