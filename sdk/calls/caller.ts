import type { MessageInitShape } from "@bufbuild/protobuf";
import { ErrorCode, type CallSchema } from "../../generated/tfaas/channel_pb.js";
import { abortError } from "../channel/cancellation.js";
import type { ChunkReader } from "../channel/chunk-reader.js";
import { ChunkWriter } from "../channel/chunk-writer.js";
import type { Answer, Request } from "../channel/exchange.js";
import type { Link } from "../channel/link.js";
import { TfaasError } from "../errors.js";
import type { Reply } from "../protocol/frames.js";
import type { InputStream } from "../protocol/input-stream.js";
import { errorOf, expectReply } from "../protocol/replies.js";
import type { SourceMaps } from "../source-maps.js";
import type { Callee } from "./callees.js";

/** All of a call but whom it is for. */
export interface CallContent {
  payload?: Uint8Array;
  input?: InputStream;
  fields: Pick<MessageInitShape<typeof CallSchema>, "encoding" | "http" | "receiptNonce" | "isSteered" | "isScheduled">;
}

/** Calls one function, on none but its pinned code, and turns its failures into errors. */
export class Caller {
  readonly #link: Pick<Link, "send">;
  readonly #sourceMaps: SourceMaps;
  readonly #callee: Callee;
  readonly #token: string;

  constructor(link: Pick<Link, "send">, sourceMaps: SourceMaps, callee: Callee, token = "") {
    this.#link = link;
    this.#sourceMaps = sourceMaps;
    this.#callee = callee;
    this.#token = token;
  }

  /** Resolves with the whole output, or with the start of a stream. */
  async start(content: CallContent, signal: AbortSignal | undefined): Promise<Answer> {
    const { hashes } = this.#callee;
    const input = content.input && new ChunkWriter(content.input);
    // A call names one hash. The next is tried only after a refusal that came before any code saw the input.
    for (let index = 0; ; index++) {
      const hash = hashes[index] as Uint8Array;
      const willResend = (reply: Reply) =>
        index + 1 < hashes.length && isOtherCode(reply) && input?.canRestart !== false;
      const request = { message: this.#message(content, hash), payload: content.payload, input, willResend };
      const answer = await this.#link.send(request, signal);
      if (willResend(answer)) continue;
      // It is likely to be the right one for the next call too.
      if (index > 0 && !isOtherCode(answer)) this.#callee.hashes = [hash, ...hashes.filter((other) => other !== hash)];
      if (answer.rest === undefined && answer.frame.reply.case !== "output") await this.checkEnd(answer, signal);
      return answer;
    }
  }

  /** For a call that others will send, and which so has only one try at the right hash. */
  toRequest(content: CallContent): Request {
    const [hash, ...others] = this.#callee.hashes;
    if (hash === undefined || others.length > 0) {
      const message = `The lock lists several hashes for ${this.#callee.id.text}, and an envelope names one. Pass it as hash.`;
      throw new TfaasError("BAD_INPUT", message);
    }
    const input = content.input && new ChunkWriter(content.input);
    return { message: this.#message(content, hash), payload: content.payload, input };
  }

  /** The next chunk of a stream, or `undefined` at its end. */
  async read(rest: ChunkReader, signal: AbortSignal | undefined): Promise<Reply | undefined> {
    // A caller who has aborted wants none of what is buffered.
    if (signal?.aborted) throw abortError(signal, true);
    const reply = await rest.read();
    if (reply.frame.reply.case === "chunk") return reply;
    await this.checkEnd(reply, signal);
    return undefined;
  }

  #message({ fields, input }: CallContent, hash: Uint8Array): Request["message"] {
    const value = {
      functionId: this.#callee.id.text,
      hash,
      token: this.#token,
      inputStreams: input !== undefined,
      ...fields,
    };
    return { case: "call", value };
  }

  protected async checkEnd(reply: Reply, signal: AbortSignal | undefined): Promise<void> {
    const { case: kind, value } = reply.frame.reply;
    if (kind !== "failure") return void expectReply(reply, "output");
    if (isOtherCode(reply) && this.#callee.pinned) throw notPinned(errorOf(value), this.#callee.pinned);
    throw value.stack === ""
      ? errorOf(value)
      : await this.#sourceMaps.errorWithStack(this.#callee.id.name, value, signal);
  }
}

function isOtherCode({ frame: { reply } }: Reply): boolean {
  return reply.case === "failure" && reply.value.code === ErrorCode.FUNCTION_CHANGED && !reply.value.mayHaveRun;
}

function notPinned({ code, message, requestId }: TfaasError, pinned: readonly string[]): TfaasError {
  const nextStep =
    'To accept it, get a new lock from its provider, or run "tfaas lock <its source file>", or pass its hash ' +
    "(--hash, or hash in the SDK).";
  return new TfaasError(code, `${message} The lock pins ${pinned.join(" or ")}. ${nextStep}`, { requestId });
}
