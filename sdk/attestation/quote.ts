// The layout of an SGX quote, versions 3 and 4, from appendix A of Intel's DCAP quote library references.
import { concatBytes, toHex, viewOf } from "../protocol/bytes.js";
import { Flaw } from "./flaw.js";

const HEADER_BYTES = 48;
const REPORT_BYTES = 384;
const KEY_TYPE_ECDSA_P256 = 2;
const TEE_TYPE_SGX = 0;
const TEE_TYPE_TDX = 0x81;
const CERTIFICATION_TYPE_PCK_CHAIN = 5;
const CERTIFICATION_TYPE_QE_REPORT = 6;
const ATTRIBUTE_DEBUG = 0x02;

export interface Report {
  bytes: Uint8Array;
  miscSelect: Uint8Array;
  attributes: Uint8Array;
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
  pckChain: Uint8Array;
}

/** Checks the structure alone: nothing in the result is authentic until `appraise` says so. */
export function parseQuote(bytes: Uint8Array): Quote {
  const quote = new Cursor(bytes);
  const header = quote.take(HEADER_BYTES);
  const version = checkHeader(viewOf(header));
  const report = parseReport(quote.take(REPORT_BYTES));
  const signatureData = new Cursor(quote.takeRest());

  const signature = signatureData.take(64);
  const attestationKey = signatureData.take(64);
  // Version 4 wraps the same fields once more.
  const qe = version === 3 ? signatureData : new Cursor(certificationData(signatureData, CERTIFICATION_TYPE_QE_REPORT));
  const qeReport = parseReport(qe.take(REPORT_BYTES));
  const qeSignature = qe.take(64);
  const qeAuthenticationData = qe.take(qe.uint16());
  const pckChain = certificationData(qe, CERTIFICATION_TYPE_PCK_CHAIN);

  const signedBytes = concatBytes([header, report.bytes]);
  return { signedBytes, report, signature, attestationKey, qeReport, qeSignature, qeAuthenticationData, pckChain };
}

/** Gives the version. */
function checkHeader(header: DataView): number {
  const version = header.getUint16(0, true);
  const teeType = header.getUint32(4, true);
  if (teeType === TEE_TYPE_TDX) throw new Flaw("the quote is from TDX, not SGX", "Only SGX enclaves can be verified.");
  if (version !== 3 && version !== 4) throw new Flaw(`the quote has version ${version}, not 3 or 4`);
  if (teeType !== TEE_TYPE_SGX) throw new Flaw("the quote is from an unknown kind of hardware, not SGX");
  if (header.getUint16(2, true) !== KEY_TYPE_ECDSA_P256) throw new Flaw("the quote is not signed with ECDSA P-256");
  return version;
}

function certificationData(cursor: Cursor, type: number): Uint8Array {
  if (cursor.uint16() !== type) throw new Flaw("the quote carries no certificate chain");
  return cursor.takeRest();
}

function parseReport(bytes: Uint8Array): Report {
  const view = viewOf(bytes);
  return {
    bytes,
    miscSelect: bytes.subarray(16, 20),
    attributes: bytes.subarray(48, 64),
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
    if (length > this.#rest.length) throw new Flaw("the quote is cut short");
    const taken = this.#rest.subarray(0, length);
    this.#rest = this.#rest.subarray(length);
    return taken;
  }

  uint16(): number {
    return viewOf(this.take(2)).getUint16(0, true);
  }

  /** A last field, behind its length. */
  takeRest(): Uint8Array {
    const taken = this.take(viewOf(this.take(4)).getUint32(0, true));
    if (this.#rest.length > 0) throw new Flaw("the quote has bytes past its end");
    return taken;
  }
}
