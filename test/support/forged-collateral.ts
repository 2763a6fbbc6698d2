// Collateral for the platform of forged-quote.ts. With no options, nothing is wrong with it.
import { X509CrlGenerator, X509CrlReason, type Extension } from "@peculiar/x509";
import type { QuoteCollateral } from "../../sdk/index.js";
import { ECDSA_SHA256 } from "../../sdk/protocol/crypto.js";
import { daysFromNow, type Certified } from "./certificates.js";
import { FMSPC, FORGED_SIGNER, pemOf, SVN, type Chain } from "./forged-quote.js";

export const TCB_DATE = "2026-02-11T00:00:00Z";

interface CrlOptions {
  days?: [number, number];
  revoked?: Certified[];
  /** Whose name and key it has. */
  issuer?: Certified;
  extensions?: Extension[];
  entryExtensions?: Extension[];
}

/** Fields to replace in the JSON, and two of the forger's own. */
type DocumentOptions = { days?: [number, number]; signers?: Certified[] } & Record<string, unknown>;

export interface CollateralOptions {
  rootCrl?: CrlOptions;
  pckCrl?: CrlOptions;
  pckCrlSigners?: Certified[];
  tcbInfo?: DocumentOptions;
  qeIdentity?: DocumentOptions;
}

/** `svns` replaces some of the 17 numbers, by index. The others are the platform's own. */
export function platformLevel(tcbStatus: string, { svns = {}, ...fields }: Record<string, unknown> = {}) {
  const all = Object.assign(Array<number>(17).fill(SVN), svns);
  const tcb = { sgxtcbcomponents: all.slice(0, 16).map((svn) => ({ svn, category: "BIOS" })), pcesvn: all[16] };
  return { tcb, tcbDate: TCB_DATE, tcbStatus, ...fields };
}

export function qeLevel(tcbStatus: string, { isvsvn = SVN, ...fields }: Record<string, unknown> = {}) {
  return { tcb: { isvsvn }, tcbDate: TCB_DATE, tcbStatus, ...fields };
}

export async function forgeCollateral(chain: Chain, options: CollateralOptions = {}): Promise<QuoteCollateral> {
  const tcbInfo = await signDocument(chain, {
    ...{ id: "SGX", version: 3, fmspc: FMSPC, pceId: "0000", tcbType: 0, tcbLevels: [platformLevel("UpToDate")] },
    ...options.tcbInfo,
  });
  const qeIdentity = await signDocument(chain, {
    ...{ id: "QE", version: 2, mrsigner: FORGED_SIGNER.toUpperCase(), isvprodid: 1, tcbLevels: [qeLevel("UpToDate")] },
    ...{ miscselect: "01000000", miscselectMask: "FDFFFFFF" },
    ...{ attributes: "01".padEnd(32, "0"), attributesMask: "FBFFFFFFFFFFFFFF".padEnd(32, "0") },
    ...options.qeIdentity,
  });
  return {
    pck_crl_issuer_chain: pemOf(options.pckCrlSigners ?? [chain.ca, chain.root]),
    root_ca_crl: await signCrl({ issuer: chain.root, ...options.rootCrl }),
    pck_crl: await signCrl({ issuer: chain.ca, ...options.pckCrl }),
    tcb_info_issuer_chain: tcbInfo.chain,
    tcb_info: tcbInfo.json,
    tcb_info_signature: tcbInfo.signature,
    qe_identity_issuer_chain: qeIdentity.chain,
    qe_identity: qeIdentity.json,
    qe_identity_signature: qeIdentity.signature,
  };
}

async function signDocument({ signer, root }: Chain, options: DocumentOptions) {
  const { days = [-0.5, 0.5], signers = [signer, root], ...fields } = options;
  const [issueDate, nextUpdate] = days.map(daysFromNow);
  const json = JSON.stringify({ issueDate, nextUpdate, tcbEvaluationDataNumber: 20, ...fields });
  return { json, signature: (await signers[0].sign(Buffer.from(json))).toString("hex"), chain: pemOf(signers) };
}

async function signCrl(options: CrlOptions & { issuer: Certified }): Promise<string> {
  const { issuer, days = [-0.5, 0.5], revoked = [], extensions, entryExtensions } = options;
  // The library would write a serial number whose top bit is set as a negative one.
  const serials = ["01", ...revoked.map(({ serial }) => serial.replace(/^(?=[89a-f])/, "00")), "7f02"];
  const reason = X509CrlReason.keyCompromise;
  const crl = await X509CrlGenerator.create(
    {
      issuer: `CN=${issuer.name}`,
      thisUpdate: daysFromNow(days[0]),
      nextUpdate: daysFromNow(days[1]),
      entries: serials.map((serialNumber) => ({ serialNumber, reason, extensions: entryExtensions })),
      extensions,
      signingAlgorithm: ECDSA_SHA256,
      signingKey: issuer.keys.privateKey,
    },
    crypto,
  );
  return Buffer.from(crl.rawData).toString("hex");
}
