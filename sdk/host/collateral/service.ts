// A client of version 4 of Intel's Provisioning Certification Service (PCS), and of a cache of it (PCCS).
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import { splitChain } from "../../attestation/chains.js";
import type { QuoteCollateral } from "../../attestation/collateral.js";
import * as der from "../../attestation/der.js";
import { platformOf } from "../../attestation/pck.js";
import { parseCertificate, type Certificate } from "../../attestation/x509.js";
import { reasonOf } from "../../errors.js";
import { decodeText, toHex } from "../../protocol/bytes.js";
import { INTEL_PCS } from "./options.js";

// All four together stay within one message to the enclave.
const MAX_REPLY_BYTES = 384 * 1024;
const CRL_DISTRIBUTION_POINTS = "2.5.29.31";
const DER_SEQUENCE = 0x30;

interface Reply {
  url: URL;
  headers: Headers;
  body: Buffer;
}

class RefusedRequest extends Error {
  constructor(
    url: URL,
    readonly status: number,
  ) {
    super(`${url.href} answered with status ${status}`);
  }
}

/** Fetches what a quote with this chain needs. Nothing in the result is verified yet. */
export async function fetchCollateral(
  service: string,
  pckChain: Uint8Array,
  signal: AbortSignal,
): Promise<QuoteCollateral> {
  const [pck, ca, root] = splitChain("the quote's certificate chain", pckChain, 3);
  const authority = parseCertificate(ca).commonName.includes("Platform") ? "platform" : "processor";
  const fmspc = platformOf(parseCertificate(pck)).fmspc.toUpperCase();
  const ask = (path: string) => get(new URL(path, service), signal);

  const pckCrl = await ask(`pckcrl?ca=${authority}&encoding=der`);
  const tcb = await ask(`tcb?fmspc=${fmspc}`);
  const qe = await ask("qe/identity");
  const rootCrl = await getRootCrl(service, parseCertificate(root), signal);
  const [tcbInfo, qeIdentity] = [signedDocument(tcb, "tcbInfo"), signedDocument(qe, "enclaveIdentity")];
  return {
    pck_crl_issuer_chain: issuerChain(pckCrl, "SGX-PCK-CRL-Issuer-Chain"),
    root_ca_crl: crlText(rootCrl),
    pck_crl: crlText(pckCrl),
    tcb_info_issuer_chain: issuerChain(tcb, "TCB-Info-Issuer-Chain"),
    tcb_info: tcbInfo.text,
    tcb_info_signature: tcbInfo.signature,
    qe_identity_issuer_chain: issuerChain(qe, "SGX-Enclave-Identity-Issuer-Chain"),
    qe_identity: qeIdentity.text,
    qe_identity_signature: qeIdentity.signature,
  };
}

/** Only a PCCS has `rootcacrl`. Otherwise the CRL is where the root certificate says. */
async function getRootCrl(service: string, root: Certificate, signal: AbortSignal): Promise<Reply> {
  try {
    if (service !== INTEL_PCS) return await get(new URL("rootcacrl", service), signal);
  } catch (error) {
    if (!(error instanceof RefusedRequest && error.status === 404)) throw error;
  }
  return get(distributionPointOf(root), signal);
}

export function distributionPointOf(root: Certificate): URL {
  try {
    const [point] = der.sequence(der.parseDer(root.extensions.get(CRL_DISTRIBUTION_POINTS)?.value ?? new Uint8Array()));
    const name = der.explicit(der.sequence(point), 0);
    const uri = name && der.explicit([name], 0);
    return new URL(decodeText(der.encodingOf(uri).subarray(-(uri?.lenBlock.length ?? 0))));
  } catch {
    throw new Error("the service has no root CA CRL, and the root certificate does not say where it is");
  }
}

async function get(url: URL, signal: AbortSignal): Promise<Reply> {
  try {
    const response = await fetch(url, { signal, redirect: "manual" });
    if (response.status !== 200) {
      await response.body?.cancel();
      throw new RefusedRequest(url, response.status);
    }
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      bytes += chunk.length;
      if (bytes > MAX_REPLY_BYTES) throw new Error(`the reply is larger than ${MAX_REPLY_BYTES / 1024} KiB`);
      chunks.push(chunk);
    }
    return { url, headers: response.headers, body: Buffer.concat(chunks) };
  } catch (error) {
    if (error instanceof RefusedRequest) throw error;
    // fetch() itself says only that it failed.
    const reason = signal.aborted ? "it took too long" : reasonOf((error as Error).cause ?? error);
    throw new Error(`cannot get ${url.href}: ${reason}`, { cause: error });
  }
}

function issuerChain({ url, headers }: Reply, header: string): string {
  try {
    const chain = decodeURIComponent(headers.get(header) ?? "");
    if (chain !== "") return chain;
  } catch {
    // As if it were missing.
  }
  throw new Error(`${url.href} answered without a valid ${header} header`);
}

/** A PCCS sends the root's CRL in hex, and an old one ignores `encoding`. */
function crlText({ body }: Reply): string {
  // In hex, DER starts with the digit 3, which is not this byte.
  return body[0] === DER_SEQUENCE ? toHex(body) : body.toString();
}

/** The signature is over the value's own text, which parsing and printing it again could change. */
function signedDocument({ url, body }: Reply, field: string): { text: string; signature: string } {
  const json = body.toString();
  const tree = parseTree(json);
  const [value, signature] = [field, "signature"].map((name) => tree && findNodeAtLocation(tree, [name]));
  if (value?.type !== "object" || signature?.type !== "string") {
    throw new Error(`${url.href} answered without "${field}" and its "signature"`);
  }
  return { text: json.slice(value.offset, value.offset + value.length), signature: String(signature.value) };
}
