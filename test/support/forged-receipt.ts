// A receipt written from docs/receipts.md alone, under a root of the test's own.
import { createCipheriv, createHash, createHmac, hkdfSync, randomBytes } from "node:crypto";
import { toBinary } from "@bufbuild/protobuf";
import { EvidenceSchema } from "../../generated/tfaas/attestation_pb.js";
import { transcript } from "../../sdk/protocol/crypto.js";
import { makeSigner } from "./certificates.js";
import { forgeEvidence, type Forgery } from "./forged-evidence.js";

const ORDER = 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n;

/** The other signature that ECDSA accepts for the same message. */
export const negated = (hex: string) =>
  hex.slice(0, 64) + (ORDER - BigInt(`0x${hex.slice(64)}`)).toString(16).padStart(64, "0");

export const REQUEST_ID = "2".repeat(32);

/** `input` and `output` are canonical JSON. */
export async function forgeReceipt(forgery: Forgery, { input = "1", output = "2", ...fields } = {}) {
  const [node, salt] = [await makeSigner(), randomBytes(32)];
  const binding = { nonce: new Uint8Array(), exporter: new Uint8Array() };
  const evidence = await forgeEvidence(binding, { ...forgery, claims: { ...forgery.claims, nodeKey: node.publicKey } });
  const hash = (role: string, form: string, text: string) => {
    const digest = createHash("sha256").update(text).digest();
    return createHmac("sha256", salt)
      .update(transcript("tfaas/1 receipt hash", role, form, digest))
      .digest("hex");
  };
  const details = { outcome: "OK", http: false, status: null, inputForm: "json", inputEnded: true, outputForm: "json" };
  // In canonical order.
  const signed = {
    evidence: Buffer.from(toBinary(EvidenceSchema, evidence)).toString("base64"),
    hash: `sha256:${"3".repeat(64)}`,
    hopCount: 0,
    hops: [],
    id: `${"4".repeat(32)}/score`,
    input: hash("input", "json", input),
    nonce: "n",
    output: hash("output", "json", output),
    request: hash("request", "verbatim", "POST /"),
    requestId: REQUEST_ID,
    resources: { computeNs: 1, memoryByteMs: 1, peakMemoryBytes: 1 },
    sealed: seal(salt, JSON.stringify(details)),
    time: new Date().toISOString().replace(/\.\d+/, ""),
    version: 1,
    ...fields,
  };
  const signature = Buffer.from(await node.sign(transcript("tfaas/1 receipt", JSON.stringify(signed)))).toString("hex");
  return { ...signed, signature: [signature, negated(signature)].sort()[0], salt: salt.toString("hex") };
}

function seal(salt: Buffer, text: string): string {
  const seed = randomBytes(24);
  const material = Buffer.from(hkdfSync("sha256", salt, "", transcript("tfaas/1 message key", seed), 44));
  const cipher = createCipheriv("aes-256-gcm", material.subarray(0, 32), material.subarray(32));
  cipher.setAAD(Buffer.from("tfaas/1 receipt details"));
  return Buffer.concat([seed, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString("base64");
}
