// Evidence written independently of the enclave's, so that a test can make exactly one thing wrong with it.
import { createHash } from "node:crypto";
import { create, toBinary, type MessageInitShape } from "@bufbuild/protobuf";
import { ClaimsSchema, EvidenceSchema, type Evidence } from "../../generated/tfaas/attestation_pb.js";
import type { ChannelBinding } from "../../sdk/attestation/evidence.js";
import { transcript } from "../../sdk/protocol/crypto.js";
import { certify, makeSigner, type Certified } from "./certificates.js";

export const FORGED_MEASUREMENT = "ab".repeat(32);

export interface Forgery {
  /** The platform's certificate first. */
  chain: Certified[];
  debug?: boolean;
  claims?: MessageInitShape<typeof ClaimsSchema>;
}

export async function makeChain(): Promise<[Certified, Certified, Certified]> {
  const root = await certify("Root", { ca: true });
  const authority = await certify("Authority", { issuer: root, ca: true });
  return [await certify("Platform", { issuer: authority }), authority, root];
}

export async function forgeEvidence({ nonce, exporter }: ChannelBinding, forgery: Forgery): Promise<Evidence> {
  const node = await makeSigner();
  const fields = { formatVersion: 1, nodeKey: node.publicKey, realm: "1".repeat(32), mode: "emulated", engine: "v8" };
  const claims = toBinary(ClaimsSchema, create(ClaimsSchema, { ...fields, ...forgery.claims }));
  return create(EvidenceSchema, {
    quote: await forgeQuote(transcript("tfaas/1 claims", claims), forgery),
    claims,
    channelSignature: await node.sign(transcript("tfaas/1 channel binding", nonce, exporter)),
  });
}

async function forgeQuote(committed: Uint8Array, { chain, debug }: Forgery): Promise<Buffer> {
  const attestation = await makeSigner();
  const attestationKey = attestation.publicKey.subarray(1);
  const authenticationData = Buffer.alloc(32, 7);
  const qeReport = report(Buffer.concat([attestationKey, authenticationData]));
  const signed = Buffer.concat([littleEndian(3, 2), littleEndian(2, 2), Buffer.alloc(44), report(committed, debug)]);
  const pem = Buffer.from(chain.map((certificate) => certificate.pem).join(""));
  const signatureData = Buffer.concat([
    await attestation.sign(signed),
    attestationKey,
    qeReport,
    await chain[0].sign(qeReport),
    littleEndian(authenticationData.length, 2),
    authenticationData,
    littleEndian(5, 2),
    littleEndian(pem.length, 4),
    pem,
  ]);
  return Buffer.concat([signed, littleEndian(signatureData.length, 4), signatureData]);
}

function report(committed: Uint8Array, debug = false): Buffer {
  const bytes = Buffer.alloc(384);
  bytes[48] = debug ? 0x07 : 0x05;
  bytes.write(FORGED_MEASUREMENT, 64, "hex");
  createHash("sha256").update(committed).digest().copy(bytes, 320);
  return bytes;
}

function littleEndian(value: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  bytes.writeUIntLE(value, 0, length);
  return bytes;
}
