// Calls that are sealed to the realm's key now, and that someone else delivers later.
import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { Caller, type CallContent } from "../calls/caller.js";
import { callForOutput, contentOf } from "../calls/values.js";
import type { Answer, Request } from "../channel/exchange.js";
import type { Link } from "../channel/link.js";
import { TfaasError } from "../errors.js";
import { concatBytes, isBytes } from "../protocol/bytes.js";
import type { Reply } from "../protocol/frames.js";
import { parseNonce, parseReceipt, withReceipt, type Receipt } from "../receipts/format.js";
import { SourceMaps } from "../source-maps.js";
import { Delivery } from "./delivery.js";
import { bodyOf, quoteError } from "./endpoint.js";
import type { ReplyKey } from "./format.js";
import { framesOf, sealRequest } from "./request.js";

// The format's version, then the encapsulated key and the exported secret in base64url.
const REPLY_KEY_LINE = /^tfaas-reply-key-1\.([\w-]{130})$/;
const ENCAPSULATED_KEY_BYTES = 65;

/**
 * What came back from delivering an envelope: the response, or its body.
 *
 * @example
 * const reply: SealedReply = await readFile("reply.bin");
 */
export type SealedReply = Response | Uint8Array;

/**
 * A call that only the realm's enclaves can read.
 *
 * @example
 * const { envelope, requestId, replyKey } = await client.seal("score", { income: 52_000 });
 */
export interface SealedCall {
  /** The body of a POST to `/.well-known/tfaas/envelope`, on any URL that leads to the realm. */
  readonly envelope: Uint8Array<ArrayBuffer>;
  /** The function's `ctx.requestId`, at every delivery. */
  readonly requestId: string;
  /** One line for `openReply`. Keep it from whoever carries the envelope: it can read replies, and forge them. */
  readonly replyKey: string;
  /** `openReply` with that key. */
  readonly open: (reply: SealedReply) => Promise<unknown>;
}

export async function sealCall(
  { channel, identity }: Link,
  caller: Caller,
  input: unknown,
  nonce?: string,
): Promise<SealedCall> {
  if (channel.attestation.engine === "lean")
    throw new TfaasError("BAD_INPUT", "The lean engine serves no HTTPS, and so takes no envelope. Use client.call().");
  const content = contentOf(input);
  if (nonce !== undefined) content.fields.receiptNonce = parseNonce(nonce);
  const request = caller.toRequest(content);
  const frames = await framesOf(request).finally(() => request.input?.stop());
  const checkpoints = identity.checkpoints.recall(channel);
  const sender = { key: identity.key, realm: channel.attestation.realm, checkpoints };
  const { envelope, requestId, replyKey: key } = await sealRequest(channel.envelopeKey, frames, sender);
  const replyKey = `tfaas-reply-key-1.${base64Encode(concatBytes([key.encapsulatedKey, key.secret]), "url")}`;
  return { envelope, requestId, replyKey, open: (reply) => openReply(replyKey, reply) };
}

/**
 * Gives the output of a call that `client.seal` sealed, or throws its error, as `client.call` would. It needs no client.
 *
 * @example
 * const verdict = await openReply(job.replyKey, await readFile("reply.bin"));
 */
export async function openReply(replyKey: string, reply: SealedReply): Promise<unknown> {
  return (await readReply(replyKey, reply)).output;
}

/**
 * `openReply`, for a call that was sealed with a `nonce`. It knows no input, so pass the receipt to `verifyReceipt`.
 *
 * @example
 * const { output, receipt } = await openReplyWithReceipt(job.replyKey, await readFile("reply.bin"));
 */
export async function openReplyWithReceipt(
  replyKey: string,
  reply: SealedReply,
): Promise<{ output: unknown; receipt: Receipt }> {
  const { output, receipt } = await readReply(replyKey, reply);
  if (receipt) return { output, receipt };
  const message = "The reply has no receipt. Use openReply() for it, and pass seal() a nonce to get one.";
  throw new TfaasError("BAD_INPUT", message, { mayHaveRun: true });
}

/** Keeps the receipt that ends a reply. */
class ReceiptKeeper extends Caller {
  receipt: Receipt | undefined;

  override async start(content: CallContent, signal: AbortSignal | undefined): Promise<Answer> {
    const answer = await super.start(content, signal);
    if (answer.rest === undefined) await this.checkEnd(answer, signal);
    return answer;
  }

  protected override checkEnd(reply: Reply, signal: AbortSignal | undefined): Promise<void> {
    const { case: kind, value } = reply.frame.reply;
    if ((kind === "output" || kind === "failure") && value.receipt)
      this.receipt = parseReceipt(JSON.parse(value.receipt));
    return super.checkEnd(reply, signal);
  }
}

async function readReply(replyKey: string, reply: SealedReply) {
  const key = parseReplyKey(replyKey);
  const body = await bodyOfReply(reply);
  const link = {
    // Nobody is there to ask for a source map.
    send: (request: Request) =>
      request.readOnly
        ? Promise.reject(new RangeError("there is no host"))
        : new Delivery(request, key, () => Promise.resolve(body), undefined).answer,
  };
  const callee = { id: { provider: "", name: "", text: "" }, hashes: [new Uint8Array()] };
  const caller = new ReceiptKeeper(link, new SourceMaps(link), callee);
  try {
    return { output: await callForOutput(caller, undefined, {}), receipt: caller.receipt };
  } catch (error) {
    if (!(error instanceof TfaasError)) throw error;
    if (error.mayHaveRun) throw withReceipt(error, caller.receipt);
    // A reply speaks for one delivery, and there may have been others.
    const { code, message, requestId } = error;
    throw withReceipt(new TfaasError(code, message, { requestId, mayHaveRun: true }), caller.receipt);
  } finally {
    await body.return?.().catch(() => undefined);
  }
}

function parseReplyKey(line: string): ReplyKey {
  const [, text] = REPLY_KEY_LINE.exec(String(line).trim()) ?? [];
  if (text === undefined) {
    const nextStep = 'Pass the whole replyKey that seal() gave, which starts with "tfaas-reply-key-1.".';
    throw new TfaasError("BAD_INPUT", `This is not a reply key that this version of tfaas can read. ${nextStep}`);
  }
  const bytes = base64Decode(text);
  return { encapsulatedKey: bytes.slice(0, ENCAPSULATED_KEY_BYTES), secret: bytes.slice(ENCAPSULATED_KEY_BYTES) };
}

async function bodyOfReply(reply: SealedReply): Promise<AsyncIterator<Uint8Array>> {
  if (isBytes(reply)) return bodyOf(new Response(reply));
  if (typeof reply?.status !== "number" || reply.bodyUsed) {
    throw new TfaasError("BAD_INPUT", "A reply is a Response that has not been read, or its body as a Uint8Array.");
  }
  if (reply.status === 200) return bodyOf(reply);
  const message = `The envelope was answered with status ${reply.status}${await quoteError(bodyOf(reply))}`;
  throw new TfaasError("UNAVAILABLE", message, { mayHaveRun: true });
}
