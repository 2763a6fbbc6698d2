// Calls that are sealed to the realm's key now, and that someone else delivers later.
import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { Caller } from "../calls/caller.js";
import { callForOutput, contentOf } from "../calls/values.js";
import type { Request } from "../channel/exchange.js";
import type { Link } from "../channel/link.js";
import { TfaasError } from "../errors.js";
import { concatBytes, isBytes } from "../protocol/bytes.js";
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

export async function sealCall({ channel, identity }: Link, caller: Caller, input: unknown): Promise<SealedCall> {
  const request = caller.toRequest(contentOf(input));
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
  try {
    return await callForOutput(new Caller(link, new SourceMaps(link), callee), undefined, {});
  } catch (error) {
    if (!(error instanceof TfaasError) || error.mayHaveRun) throw error;
    // A reply speaks for one delivery, and there may have been others.
    throw new TfaasError(error.code, error.message, { requestId: error.requestId, mayHaveRun: true });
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
