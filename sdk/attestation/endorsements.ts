// All that a root vouches for about one platform: its key, and the documents by which to judge it.
import { fromJsonString } from "@bufbuild/protobuf";
import type { Collateral } from "../../generated/tfaas/attestation_pb.js";
import { QeIdentitySchema, TcbInfoSchema, type QeIdentity, type TcbInfo } from "../../generated/tfaas/tcb_pb.js";
import { decodeText, equalBytes, toHex } from "../protocol/bytes.js";
import { sha256, verifySignature } from "../protocol/crypto.js";
import * as chains from "./chains.js";
import { Flaw, readItem } from "./flaw.js";
import { platformOf, type Platform } from "./pck.js";
import { parseTime, type Period } from "./periods.js";
import type { Certificate, Crl } from "./x509.js";

const FOREIGN = "Use the collateral of the platform that made the quote.";
// As in Intel's verifier: the root may certify other keys, for other purposes.
const TCB_SIGNER_NAME = "SGX TCB Signing";
const KNOWN_FIELDS_ONLY = { ignoreUnknownFields: true };

export interface Endorsements {
  pckKey: Uint8Array;
  platform: Platform;
  tcbInfo: TcbInfo;
  qeIdentity: QeIdentity;
  /** Left for the caller to check, so that all else holds at any time. */
  periods: Period[];
}

interface Root {
  certificate: chains.Named<Certificate>;
  crl: Crl;
}

/** The fingerprint of the root that a quote's chain ends in. Nothing is verified yet. */
export async function rootOf(pckChain: Uint8Array): Promise<string> {
  return toHex(await sha256(splitPckChain(pckChain)[2]));
}

/** Verifies the chain and the collateral under the chain's own root, which the caller must have reason to trust. */
export async function verifyEndorsements(pckChain: Uint8Array, collateral: Collateral): Promise<Endorsements> {
  const ders = splitPckChain(pckChain);
  const pck = chains.readCertificate("the PCK certificate", ders[0]);
  const pckCa = chains.readCertificate("the PCK CA", ders[1]);
  const rootCertificate = chains.readCertificate("the root certificate", ders[2]);
  await chains.verifyChain([pck, pckCa, rootCertificate]);
  chains.checkSignsData(pck);
  const platform = platformOf(pck);

  const rootCrl = await chains.verifyCrl("the root CA CRL", collateral.rootCaCrl, rootCertificate);
  const root = { certificate: rootCertificate, crl: rootCrl };
  chains.checkNotRevoked(rootCertificate, rootCrl);
  chains.checkNotRevoked(pckCa, rootCrl);

  const crlSigner = await verifySigner("the PCK CRL", collateral.pckCrlIssuerChain, root);
  if (!chains.isSameAuthority(crlSigner, pckCa)) throw new Flaw("the PCK CRL is that of another authority", FOREIGN);
  const pckCrl = await chains.verifyCrl("the PCK CRL", collateral.pckCrl, crlSigner);
  chains.checkNotRevoked(pck, pckCrl);

  const [tcbInfo, tcbPeriods] = await verifyTcbInfo(collateral, root, platform);
  const [qeIdentity, qePeriods] = await verifyQeIdentity(collateral, root);
  const periods = [rootCertificate, pckCa, pck, rootCrl, crlSigner, pckCrl, ...tcbPeriods, ...qePeriods].map(
    ({ item, from, until }) => ({ item, from, until }),
  );
  return { pckKey: pck.publicKey, platform, tcbInfo, qeIdentity, periods };
}

function splitPckChain(pem: Uint8Array) {
  return chains.splitChain("the quote's certificate chain", pem, 3);
}

async function verifyTcbInfo(collateral: Collateral, root: Root, platform: Platform): Promise<[TcbInfo, Period[]]> {
  const item = "the TCB info";
  const { tcbInfo: json, tcbInfoSignature: signature, tcbInfoIssuerChain: chain } = collateral;
  const signer = await verifyDocument(item, { json, signature, chain }, root);
  const info = readItem(item, () => fromJsonString(TcbInfoSchema, decodeText(json), KNOWN_FIELDS_ONLY));
  if (info.id !== "SGX" || info.version !== 3 || info.tcbType !== 0) {
    throw new Flaw(`${item} is not for SGX in version 3`, "Fetch it from version 4 of Intel's API for SGX.");
  }
  const described = `FMSPC ${info.fmspc.toLowerCase()} and PCE ${info.pceId.toLowerCase()}`;
  const actual = `FMSPC ${platform.fmspc} and PCE ${platform.pceId}`;
  if (described !== actual) throw new Flaw(`${item} is for another platform than this one, with ${actual}`, FOREIGN);
  return [info, [signer, periodOf(item, info)]];
}

async function verifyQeIdentity(collateral: Collateral, root: Root): Promise<[QeIdentity, Period[]]> {
  const item = "the QE identity";
  const { qeIdentity: json, qeIdentitySignature: signature, qeIdentityIssuerChain: chain } = collateral;
  const signer = await verifyDocument(item, { json, signature, chain }, root);
  const identity = readItem(item, () => fromJsonString(QeIdentitySchema, decodeText(json), KNOWN_FIELDS_ONLY));
  if (identity.id !== "QE" || identity.version !== 2) {
    throw new Flaw(`${item} is not for SGX in version 2`, "Fetch it from version 4 of Intel's API for SGX.");
  }
  return [identity, [signer, periodOf(item, identity)]];
}

/** Gives the signer. */
async function verifyDocument(
  item: string,
  { json, signature, chain }: Record<"json" | "signature" | "chain", Uint8Array>,
  root: Root,
): Promise<chains.Named<Certificate>> {
  const signer = await verifySigner(item, chain, root);
  chains.checkSignsData(signer);
  if (!signer.commonName.includes(TCB_SIGNER_NAME)) throw new Flaw(`${signer.item} is not for TCB signing`);
  if (!(await verifySignature(signer.publicKey, signature, json))) throw new Flaw(`${item}'s signature is wrong`);
  return signer;
}

// The root itself must have certified the signer. A longer chain would let any platform judge itself.
async function verifySigner(item: string, pem: Uint8Array, root: Root): Promise<chains.Named<Certificate>> {
  const [signerDer, rootDer] = chains.splitChain(`${item}'s issuer chain`, pem, 2);
  if (!equalBytes(rootDer, root.certificate.der)) throw new Flaw(`${item} is under another root`, FOREIGN);
  const signer = chains.readCertificate(`${item}'s signer`, signerDer);
  await chains.verifyChain([signer, root.certificate]);
  chains.checkNotRevoked(signer, root.crl);
  return signer;
}

function periodOf(item: string, { issueDate, nextUpdate }: TcbInfo | QeIdentity): Period {
  const [from, until] = [parseTime(issueDate), parseTime(nextUpdate)];
  if (from === undefined || until === undefined) throw new Flaw(`${item} is malformed`);
  return { item, from, until };
}
