// Stands in for version 4 of Intel's PCS, or for Intel's PCCS, on loopback.
import { createServer, type ServerResponse } from "node:http";
import { createServer as createTlsServer, type ServerOptions } from "node:https";
import type { QuoteCollateral } from "../../sdk/index.js";
import { listen } from "./loopback.js";

const API = "/sgx/certification/v4/";

export interface Answer {
  status?: number;
  headers?: Record<string, string>;
  body?: string | Buffer;
}

export class CollateralService {
  kind: "pcs" | "pccs" = "pccs";
  collateral!: QuoteCollateral;
  /** The one authority that `collateral` has the CRL of. */
  ca = "processor";
  /** Changes each answer. With none, the request is left hanging. */
  tamper: (path: string, answer: Answer) => Answer | undefined = (_path, answer) => answer;
  readonly requests: string[] = [];
  url!: string;
  close!: () => void;

  async start(tls?: ServerOptions): Promise<this> {
    const serve = ({ url }, response: ServerResponse) => {
      this.requests.push(url);
      const { pathname, searchParams } = new URL(url, this.url);
      const answer = this.tamper(pathname.replace(API, ""), this.#answer(pathname, searchParams));
      if (answer) response.writeHead(answer.status ?? 200, answer.headers).end(answer.body);
    };
    const { address, close } = await listen(tls ? createTlsServer(tls, serve) : createServer(serve));
    return Object.assign(this, { url: `${tls ? "https" : "http"}://${address}${API}`, close });
  }

  #answer(path: string, query: URLSearchParams): Answer {
    const { collateral: held, kind } = this;
    if (path === `${API}pckcrl`) {
      if (query.get("ca") !== this.ca) return { status: 400 };
      const der = Buffer.from(held.pck_crl, "hex");
      const text = kind === "pccs" ? held.pck_crl : pemOfCrl(der);
      return withChain(
        "SGX-PCK-CRL-Issuer-Chain",
        held.pck_crl_issuer_chain,
        query.get("encoding") === "der" ? der : text,
      );
    }
    if (path === `${API}tcb`) {
      if (query.get("fmspc")?.toUpperCase() !== JSON.parse(held.tcb_info).fmspc.toUpperCase()) return { status: 404 };
      const body = `{"tcbInfo":${held.tcb_info},"signature":"${held.tcb_info_signature}"}`;
      return withChain("TCB-Info-Issuer-Chain", held.tcb_info_issuer_chain, body);
    }
    if (path === `${API}qe/identity`) {
      const body = `{"enclaveIdentity":${held.qe_identity},"signature":"${held.qe_identity_signature}"}`;
      return withChain("SGX-Enclave-Identity-Issuer-Chain", held.qe_identity_issuer_chain, body);
    }
    // Hex, whatever its type says.
    if (path === `${API}rootcacrl` && kind === "pccs") {
      return { headers: { "Content-Type": "application/pkix-crl" }, body: held.root_ca_crl };
    }
    // Intel has this on another server, which the root certificate names.
    return path === "/root.der" ? { body: Buffer.from(held.root_ca_crl, "hex") } : { status: 404 };
  }
}

export const pemOfCrl = (der: Buffer): string =>
  `-----BEGIN X509 CRL-----\n${der.toString("base64")}\n-----END X509 CRL-----\n`;

function withChain(header: string, pem: string, body: string | Buffer): Answer {
  return { headers: { [header]: encodeURIComponent(pem) }, body };
}
