import { create } from "@bufbuild/protobuf";
import { CollateralSchema, type Collateral } from "../../generated/tfaas/attestation_pb.js";
import { TfaasError } from "../errors.js";
import { encodeText, fromHex } from "../protocol/bytes.js";
import { pemBlocks } from "./pem.js";

/**
 * What Intel has signed about a kind of platform, as JSON holds it.
 *
 * @example
 * const collateral: QuoteCollateral = JSON.parse(await readFile("collateral.json", "utf8"));
 */
export interface QuoteCollateral {
  /** PEM, the signer first and the root last, as are the other chains. */
  pck_crl_issuer_chain: string;
  /** DER in hex, or PEM, as is `pck_crl`. */
  root_ca_crl: string;
  pck_crl: string;
  tcb_info_issuer_chain: string;
  /** The exact JSON text that Intel signed, as is `qe_identity`. */
  tcb_info: string;
  /** r then s, in hex, as is `qe_identity_signature`. */
  tcb_info_signature: string;
  qe_identity_issuer_chain: string;
  qe_identity: string;
  qe_identity_signature: string;
}

interface Form {
  description: string;
  decode(text: string): Uint8Array | undefined;
}

const CHAIN: Form = { description: "PEM certificates", decode: encodeText };
const DOCUMENT: Form = { description: "the exact JSON text that Intel signed", decode: encodeText };
const SIGNATURE: Form = { description: "a signature in hex", decode: decodeHex };
const CRL: Form = {
  description: "a CRL, as DER in hex or as PEM",
  decode: (text) => decodeHex(text) ?? decodePem(text),
};

/** Checks the form alone. */
export function parseCollateral(json: unknown): Collateral {
  const help = "See docs/attestation.md for its fields.";
  if (typeof json !== "object" || json === null || Array.isArray(json)) {
    throw new TfaasError("BAD_INPUT", `The collateral is not a JSON object. ${help}`);
  }
  const read = (field: keyof QuoteCollateral, form: Form): Uint8Array => {
    const text: unknown = (json as QuoteCollateral)[field];
    if (text === undefined) throw new TfaasError("BAD_INPUT", `The collateral has no "${field}". ${help}`);
    const bytes = typeof text === "string" && text !== "" ? form.decode(text) : undefined;
    if (bytes) return bytes;
    throw new TfaasError("BAD_INPUT", `The collateral's "${field}" must be a string of ${form.description}. ${help}`);
  };
  return create(CollateralSchema, {
    pckCrlIssuerChain: read("pck_crl_issuer_chain", CHAIN),
    rootCaCrl: read("root_ca_crl", CRL),
    pckCrl: read("pck_crl", CRL),
    tcbInfoIssuerChain: read("tcb_info_issuer_chain", CHAIN),
    tcbInfo: read("tcb_info", DOCUMENT),
    tcbInfoSignature: read("tcb_info_signature", SIGNATURE),
    qeIdentityIssuerChain: read("qe_identity_issuer_chain", CHAIN),
    qeIdentity: read("qe_identity", DOCUMENT),
    qeIdentitySignature: read("qe_identity_signature", SIGNATURE),
  });
}

/** In either case, with any spaces and line breaks, and with or without `0x`. */
export function decodeHex(text: string): Uint8Array | undefined {
  const digits = text.replace(/\s+/g, "").replace(/^0x/, "");
  return digits.length % 2 === 0 && /^[0-9a-f]+$/i.test(digits) ? fromHex(digits) : undefined;
}

function decodePem(text: string): Uint8Array | undefined {
  try {
    return pemBlocks(text, "X509 CRL")[0];
  } catch {
    return undefined;
  }
}
