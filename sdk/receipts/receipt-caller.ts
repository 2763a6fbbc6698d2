import { Encoding, type Failure, type Output } from "../../generated/tfaas/channel_pb.js";
import type { VerifiedEnclave } from "../attestation/evidence.js";
import type { PastTrust } from "../attestation/past-evidence.js";
import { TCB_STATUSES } from "../attestation/tcb.js";
import type { Callee } from "../calls/callees.js";
import { Caller, type CallContent } from "../calls/caller.js";
import type { ChunkReader } from "../channel/chunk-reader.js";
import type { Answer } from "../channel/exchange.js";
import type { Link } from "../channel/link.js";
import { reasonOf, TfaasError } from "../errors.js";
import { concatBytes, toHex } from "../protocol/bytes.js";
import type { Reply } from "../protocol/frames.js";
import { iterate, VALUE_HEAD_BYTES, type InputStream } from "../protocol/input-stream.js";
import { formatHash } from "../protocol/names.js";
import { errorOf, expectReply } from "../protocol/replies.js";
import type { SourceMaps } from "../source-maps.js";
import { checkRequest, secretsOf } from "./compare.js";
import { digestOfError, saltedHash, type Digest } from "./digests.js";
import { parseNonce, refuseReceipt, withReceipt, type Receipt } from "./format.js";
import { openReceipt, type OpenedReceipt } from "./open.js";
import { Body, OneValue, Values, type Traffic } from "./traffic.js";
import { checkExpected } from "./verify.js";

/** Makes one call with a receipt, and accepts that only if it is for just what was sent and got. */
export class ReceiptCaller extends Caller {
  /** Once the call has ended. */
  receipt: Receipt | undefined;
  readonly #link: Link;
  readonly #callee: Callee;
  readonly #nonce: string;
  #requestLine: string | undefined;
  #status: number | undefined;
  #sent: Traffic = new OneValue();
  #got: Traffic = new OneValue();

  constructor(
    link: Link,
    sourceMaps: SourceMaps,
    callee: Callee,
    token: string | undefined,
    nonce: string | undefined,
  ) {
    super(link, sourceMaps, callee, token);
    this.#link = link;
    this.#callee = callee;
    this.#nonce = nonce === undefined ? toHex(crypto.getRandomValues(new Uint8Array(16))) : parseNonce(nonce);
  }

  override async start({ fields, payload, input }: CallContent, signal: AbortSignal | undefined): Promise<Answer> {
    const { http, encoding = Encoding.JSON } = fields;
    if (http) {
      this.#requestLine = `${http.method ?? ""} ${http.target ?? ""}`;
      [this.#sent, this.#got] = [new Body(), new Body()];
    } else if (input) {
      this.#sent = new Values({ keepsPrefixes: true });
    }
    if (payload) await this.#sent.add({ encoding, payload });
    const content = { fields: { ...fields, receiptNonce: this.#nonce }, payload, input: input && this.#tap(input) };
    const answer = await super.start(content, signal);
    this.#status = expectReply(answer, answer.rest ? "streamStart" : "output").http?.status;
    if (answer.rest === undefined) {
      await this.#got.add({ encoding: expectReply(answer, "output").encoding, payload: answer.payload });
      await this.checkEnd(answer, signal);
    } else if (!http) {
      this.#got = new Values({ keepsPrefixes: false });
    }
    return answer;
  }

  override async read(rest: ChunkReader, signal: AbortSignal | undefined): Promise<Reply | undefined> {
    const chunk = await super.read(rest, signal);
    if (chunk) await this.#got.add({ encoding: expectReply(chunk, "chunk").encoding, payload: chunk.payload });
    return chunk;
  }

  protected override async checkEnd(reply: Reply, signal: AbortSignal | undefined): Promise<void> {
    const end = reply.frame.reply;
    // A call that never reached its function has none.
    if (end.case === "output" || (end.case === "failure" && end.value.receipt !== "")) {
      this.receipt = await this.#accept(end.value).catch((cause: unknown) => {
        const message = `The call has run, but its receipt does not hold. ${reasonOf(cause)}`;
        throw new TfaasError("ATTESTATION_FAILED", message, {
          cause,
          mayHaveRun: true,
          requestId: end.value.requestId,
        });
      });
    }
    await super.checkEnd(reply, signal).catch((error: unknown) => {
      throw withReceipt(error as TfaasError, this.receipt);
    });
  }

  /** The same input, each part of which is noted before it leaves. */
  #tap({ source, encode }: InputStream): InputStream {
    const tapped = (): AsyncIterator<unknown> => {
      const items = iterate(source);
      const next = async () => {
        const item = await items.next();
        if (item.done) return item;
        const bytes = concatBytes(encode(item.value));
        const headBytes = this.#requestLine === undefined ? VALUE_HEAD_BYTES : 0;
        await this.#sent.add({ encoding: bytes[0] ?? Encoding.BYTES, payload: bytes.subarray(headBytes) });
        return { value: bytes };
      };
      return { next, return: async () => (await items.return?.()) ?? { done: true, value: undefined } };
    };
    return { source: { [Symbol.asyncIterator]: tapped }, encode: (bytes) => [bytes as Uint8Array] };
  }

  async #accept(end: Output | Failure): Promise<Receipt> {
    if (end.receipt === "") throw refuseReceipt("the host sent none", "Check that it runs this version of tfaas.");
    const opened = await openReceipt(JSON.parse(end.receipt), trustIn(this.#link.channel));
    const { receipt } = opened;
    const { details } = secretsOf(opened);
    const pinned = this.#callee.hashes.filter((hash) => hash.length > 0).map(formatHash);
    const hash = pinned.includes(receipt.hash) ? undefined : pinned[0];
    checkExpected(opened, { id: this.#callee.id.text, hash, nonce: this.#nonce });
    const error = end.$typeName === "tfaas.proto.Failure" ? errorOf(end) : undefined;
    const isSameEnd = details.outcome === (error?.code ?? "OK") && (error || details.status === (this.#status ?? null));
    if (receipt.requestId !== end.requestId || !isSameEnd) throw mismatch("reply");

    await checkRequest(opened, this.#requestLine);
    const sent = await this.#sent.digest(details.inputForm, details.inputEnded ? undefined : details.inputLength);
    await checkDigest(opened, "input", sent);
    const got = await (error ? digestOfError(error.code, error.message) : this.#got.digest(details.outputForm));
    await checkDigest(opened, "output", got);
    return receipt;
  }
}

/** The realm that the client has attested. Its platform's patches were judged when it connected. */
function trustIn({ attestation, root, history }: VerifiedEnclave): PastTrust {
  return {
    ownHosts: [{ root, measurement: attestation.measurement }],
    insecureEmulated: false,
    shippedMeasurements: { hardware: [], emulated: [] },
    measurements: history,
    council: undefined,
    acceptTcb: TCB_STATUSES,
    realm: undefined,
    pins: [{ ...attestation, host: "the host", source: "this client" }],
    unpinned: "nobody",
  };
}

async function checkDigest(opened: OpenedReceipt, role: "input" | "output", digest: Digest | undefined): Promise<void> {
  if (!digest || (await saltedHash(secretsOf(opened).salt, role, digest)) !== opened.receipt[role])
    throw mismatch(role);
}

function mismatch(what: string): TfaasError {
  return refuseReceipt(`it is for another ${what} than this call's`, "Tell the host's operator.");
}
