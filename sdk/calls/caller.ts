import type { MessageInitShape } from "@bufbuild/protobuf";
import type { CallSchema } from "../../generated/tfaas/channel_pb.js";
import { abortError } from "../channel/cancellation.js";
import type { ChunkReader } from "../channel/chunk-reader.js";
import { ChunkWriter } from "../channel/chunk-writer.js";
import type { Answer } from "../channel/exchange.js";
import type { Link } from "../channel/link.js";
import { TfaasError } from "../errors.js";
import type { Reply } from "../protocol/frames.js";
import type { InputStream } from "../protocol/input-stream.js";
import { parseFunctionId, parseHashPin, type FunctionId } from "../protocol/names.js";
import { errorOf, expectReply } from "../protocol/replies.js";
import type { SourceMaps } from "../source-maps.js";

/** All of a call but whom it is for. */
export interface CallContent {
  payload?: Uint8Array;
  input?: InputStream;
  fields: Pick<MessageInitShape<typeof CallSchema>, "encoding" | "http">;
}

/** Calls one function, pinned to one hash, and turns its failures into errors. */
export class Caller {
  readonly #link: Link;
  readonly #sourceMaps: SourceMaps;
  readonly #id: FunctionId;
  readonly #hash: Uint8Array;

  constructor(link: Link, sourceMaps: SourceMaps, provider: string, nameOrId: string, hash: string | undefined) {
    this.#link = link;
    this.#sourceMaps = sourceMaps;
    this.#id = parseFunctionId(nameOrId, provider);
    const isTrusted = this.#id.provider === provider || link.channel.isOwnHost;
    this.#hash = parseHashPin(hash ?? (isTrusted ? "any" : refuseUnpinned(this.#id)));
  }

  /** Resolves with the whole output, or with the start of a stream. */
  async start({ fields, payload, input }: CallContent, signal: AbortSignal | undefined): Promise<Answer> {
    const value = { functionId: this.#id.text, hash: this.#hash, inputStreams: input !== undefined, ...fields };
    const request = { message: { case: "call", value }, payload, input: input && new ChunkWriter(input) } as const;
    const answer = await this.#link.send(request, signal);
    if (answer.rest === undefined && answer.frame.reply.case !== "output") await this.#checkEnd(answer, signal);
    return answer;
  }

  /** The next chunk of a stream, or `undefined` at its end. */
  async read(rest: ChunkReader, signal: AbortSignal | undefined): Promise<Reply | undefined> {
    // A caller who has aborted wants none of what is buffered.
    if (signal?.aborted) throw abortError(signal, true);
    const reply = await rest.read();
    if (reply.frame.reply.case === "chunk") return reply;
    await this.#checkEnd(reply, signal);
    return undefined;
  }

  async #checkEnd(reply: Reply, signal: AbortSignal | undefined): Promise<void> {
    const { case: kind, value } = reply.frame.reply;
    if (kind !== "failure") return void expectReply(reply, "output");
    throw value.stack === "" ? errorOf(value) : await this.#sourceMaps.errorWithStack(this.#id.name, value, signal);
  }
}

function refuseUnpinned(id: FunctionId): never {
  throw new TfaasError(
    "BAD_INPUT",
    `${id.text} is another provider's function, and its code can change at any time. Pass the hash that you ` +
      `trust (--hash, or hash in the SDK), or "any" to send your input to whatever is deployed.`,
  );
}
