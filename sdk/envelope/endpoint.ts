// The two HTTP requests behind envelopes. Nothing that comes back is trusted here.
import { fromBinary } from "@bufbuild/protobuf";
import { EvidenceSchema, type Evidence } from "../../generated/tfaas/attestation_pb.js";
import { parseAddress, type Address } from "../channel/address.js";
import { TransportError } from "../channel/transport-error.js";
import { reasonOf, TfaasError } from "../errors.js";
import { concatBytes, decodeText, toHex } from "../protocol/bytes.js";
import { iterate } from "../protocol/input-stream.js";
import { MAX_REPLY_HEAD_BYTES } from "../protocol/limits.js";

/** The status with which a node says that an envelope is sealed to a key that it lacks. */
const MISDIRECTED = 421;
const MAX_DELIVERIES = 10;

export class Endpoint {
  /** As a lock would spell it. */
  readonly address: Address;
  readonly #base: string;

  /** `host` is `name[:port]` or a URL, which may have a path. With `page`, it may be a path alone. */
  constructor(host: unknown, page?: string) {
    const text = typeof host === "string" ? host.trim() : "";
    if (Array.isArray(host) || /^(https?:\/\/)?[^/]*,/.test(text)) {
      throw new TfaasError("BAD_INPUT", "Envelopes go to one URL. Give that of a balancer in front of the nodes.");
    }
    const spelled = /^\.{0,2}\/|:\/\//.test(text) ? text : `https://${text}`;
    const url = URL.canParse(spelled, page) ? new URL(spelled, page) : undefined;
    if (!url || !/^https?:$/.test(url.protocol) || url.href !== url.origin + url.pathname) {
      const example = '{ host: "https://app.example/tfaas" }';
      throw new TfaasError("BAD_INPUT", `Envelopes need the host's URL, with no query or password, as in ${example}.`);
    }
    this.address = parseAddress(`${url.hostname}:${url.port || (url.protocol === "http:" ? 80 : 443)}`);
    this.#base = url.href.replace(/\/+$/, "");
  }

  async getEvidence(nonce: Uint8Array, signal: AbortSignal): Promise<Evidence> {
    const body = await this.#request(`evidence?nonce=${toHex(nonce)}`, { signal });
    try {
      return fromBinary(EvidenceSchema, await readStart(body));
    } catch (cause) {
      throw new TfaasError("UNAVAILABLE", `${this.#base} sent no evidence. Check that it leads to a tfaas host.`, {
        cause,
      });
    }
  }

  post(envelope: Uint8Array, signal: AbortSignal): Promise<AsyncIterator<Uint8Array>> {
    const headers = { "content-type": "application/octet-stream" };
    return this.#request("envelope", { method: "POST", headers, body: envelope, signal });
  }

  async #request(path: string, init: RequestInit): Promise<AsyncIterator<Uint8Array>> {
    const url = `${this.#base}/.well-known/tfaas/${path}`;
    const response = await fetchFromRightNode(url, init).catch((cause: unknown) => {
      const reason = reasonOf((cause as Error).cause ?? cause);
      const nextStep = "Check the URL, that its certificate is trusted, and that its host is running.";
      throw new TransportError("absent", `Cannot reach ${this.#base}: ${reason}. ${nextStep}`, { cause });
    });
    const body = bodyOf(response);
    if (response.status === 200) return body;
    const message = `${this.#base} answered with status ${response.status}${await quoteError(body)}`;
    throw response.status >= 500 ? new TransportError("dropped", message) : new TfaasError("UNAVAILABLE", message);
  }
}

/** Behind a balancer, a new connection may lead to the key's node. That runs an envelope once, however often it comes. */
async function fetchFromRightNode(url: string, init: RequestInit): Promise<Response> {
  for (let count = 1; ; count++) {
    const response = await fetch(url, init);
    if (response.status !== MISDIRECTED || count === MAX_DELIVERIES) return response;
    await response.body?.cancel();
  }
}

export function bodyOf(response: Response): AsyncIterator<Uint8Array> {
  return iterate(response.body ?? new Blob([]).stream()) as AsyncIterator<Uint8Array>;
}

/** The end of a sentence about an answer that was not sealed. Anyone on the way may have written its words. */
export async function quoteError(body: AsyncIterator<Uint8Array>): Promise<string> {
  try {
    const { error } = JSON.parse(decodeText(await readStart(body))) as { error: { message: string } };
    return `, and said, unsealed: ${JSON.stringify(error.message.slice(0, 300).replace(/[^ -~]/g, "?"))}`;
  } catch {
    return ". Check that it leads to a tfaas host that is running.";
  }
}

/** Stops at a size that no honest body reaches. */
async function readStart(body: AsyncIterator<Uint8Array>): Promise<Uint8Array> {
  const parts: Uint8Array[] = [];
  for (let bytes = 0; bytes < MAX_REPLY_HEAD_BYTES;) {
    const part = await body.next();
    if (part.done) break;
    parts.push(part.value);
    bytes += part.value.length;
  }
  await body.return?.();
  return concatBytes(parts);
}
