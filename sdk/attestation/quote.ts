// The layout of an SGX quote, version 3, from Intel's "SGX ECDSA Quote Library Reference", appendix A.
import { concatBytes, decodeText, toHex, viewOf } from "../protocol/bytes.js";
import { refusal } from "./refusal.js";

const HEADER_BYTES = 48;
const REPORT_BYTES = 384;
const QUOTE_VERSION = 3;
const KEY_TYPE_ECDSA_P256 = 2;
const TEE_TYPE_SGX = 0;
const CERTIFICATION_TYPE_PCK_CHAIN = 5;
const ATTRIBUTE_DEBUG = 0x02;

export interface Report {
  bytes: Uint8Array;
  mrenclave: string;
  mrsigner: string;
  isvProdId: number;
  isvSvn: number;
  debug: boolean;
  reportData: Uint8Array;
}

export interface Quote {
  /** The header and the enclave's report: what `signature` covers. */
  signedBytes: Uint8Array;
  report: Report;
  signature: Uint8Array;
  /** x then y, with no prefix. */
  attestationKey: Uint8Array;
  /** The report of the quoting enclave (QE), which vouches for the attestation key. */
  qeReport: Report;
  qeSignature: Uint8Array;
  qeAuthenticationData: Uint8Array;
  /** PEM: the platform's (PCK) certificate first, the root last. */
  pckChain: string;
}

/** Checks the structure alone: nothing in the result is authentic until `verifyQuoteSignatures` says so. */
export function parseQuote(bytes: Uint8Array): Quote {
  const quote = new Cursor(bytes);
  const header = quote.take(HEADER_BYTES);
  checkHeader(viewOf(header));
  const report = parseReport(quote.take(REPORT_BYTES));
  const signatureData = new Cursor(quote.take(quote.uint32()));
  quote.expectEnd();

  const signature = signatureData.take(64);
  const attestationKey = signatureData.take(64);
  const qeReport = parseReport(signatureData.take(REPORT_BYTES));
  const qeSignature = signatureData.take(64);
  const qeAuthenticationData = signatureData.take(signatureData.uint16());
  if (signatureData.uint16() !== CERTIFICATION_TYPE_PCK_CHAIN) throw refusal("its quote carries no certificate chain");
  const pckChain = decodeText(signatureData.take(signatureData.uint32()));
  signatureData.expectEnd();

  const signedBytes = concatBytes([header, report.bytes]);
  return { signedBytes, report, signature, attestationKey, qeReport, qeSignature, qeAuthenticationData, pckChain };
}

function checkHeader(header: DataView): void {
  const version = header.getUint16(0, true);
  if (header.getUint32(4, true) !== TEE_TYPE_SGX) throw refusal("its quote is not from an SGX enclave");
  if (version !== QUOTE_VERSION) throw refusal(`its quote has version ${version}, not ${QUOTE_VERSION}`);
  if (header.getUint16(2, true) !== KEY_TYPE_ECDSA_P256) throw refusal("its quote is not signed with ECDSA P-256");
}

function parseReport(bytes: Uint8Array): Report {
  const view = viewOf(bytes);
  return {
    bytes,
    debug: (view.getUint8(48) & ATTRIBUTE_DEBUG) !== 0,
    mrenclave: toHex(bytes.subarray(64, 96)),
    mrsigner: toHex(bytes.subarray(128, 160)),
    isvProdId: view.getUint16(256, true),
    isvSvn: view.getUint16(258, true),
    reportData: bytes.subarray(320),
  };
}

class Cursor {
  #rest: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#rest = bytes;
  }

  take(length: number): Uint8Array {
    if (length > this.#rest.length) throw refusal("its quote is cut short");
    const taken = this.#rest.subarray(0, length);
    this.#rest = this.#rest.subarray(length);
    return taken;
  }

  uint16(): number {
    return viewOf(this.take(2)).getUint16(0, true);
  }

  uint32(): number {
    return viewOf(this.take(4)).getUint32(0, true);
  }

  expectEnd(): void {
    if (this.#rest.length > 0) throw refusal("its quote has bytes past its end");
  }
}
