import { reasonOf, TfaasError } from "../errors.js";
import type { Reply, RequestMessage } from "../protocol/frames.js";
import { abortError, onAbort } from "./cancellation.js";
import { ChunkReader } from "./chunk-reader.js";
import type { ChunkWriter } from "./chunk-writer.js";
import { TransportError } from "./transport-error.js";

export interface Request {
  message: RequestMessage;
  payload?: Uint8Array | undefined;
  /** A call's input, in place of a payload. Whoever sends the request stops this if the request rejects. */
  input?: ChunkWriter | undefined;
  /** Whether this final reply leaves the input unstopped, since the sender will send it again. */
  willResend?: ((reply: Reply) => boolean) | undefined;
  /** True if it changes nothing, and so is safe to repeat. */
  readOnly?: boolean;
}

/** The first reply to a request. */
export interface Answer extends Reply {
  /** The replies that follow, if this one starts a stream. */
  rest?: ChunkReader;
}

/** What a connection does for one of its requests. */
export interface Carrier {
  /** Sends a further frame with the request's id. */
  send(message: RequestMessage, payload?: Uint8Array): void;
  forget(): void;
}

/** One request, from the moment that it is queued until its final reply. */
export class Exchange {
  readonly answer: Promise<Answer>;
  readonly #request: Request;
  readonly #carrier: Carrier;
  readonly #stopListening: (() => void) | undefined;
  #resolve!: (answer: Answer) => void;
  #reject!: (error: TfaasError) => void;
  #state: "unsent" | "sent" | "ended" = "unsent";
  #output: ChunkReader | undefined;

  constructor(request: Request, carrier: Carrier, signal: AbortSignal | undefined) {
    this.#request = request;
    this.#carrier = carrier;
    this.answer = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    this.#stopListening = signal && onAbort(signal, () => this.#cancel((mayHaveRun) => abortError(signal, mayHaveRun)));
  }

  /** The request is leaving, and from now on may run. */
  markSent(): void {
    this.#state = "sent";
    this.#request.input?.sendTo({
      send: (payload, isLast) => this.#send({ case: "chunk", value: { isLast } }, payload),
      fail: (cause) => this.#cancel(() => inputError(cause, true)),
    });
  }

  /** Throws if the protocol does not allow this reply here. */
  receive(reply: Reply): void {
    const message = reply.frame.reply;
    if (message.case === "credit") return this.#request.input?.takeCredit(message.value.cost);
    if (message.case === "streamStart") return this.#resolve({ ...reply, rest: this.#startOutput() });
    if (message.case !== "chunk") {
      this.#end();
      if (this.#output || !this.#request.willResend?.(reply)) this.#request.input?.stop();
    }
    if (this.#output) this.#output.push(reply);
    else if (message.case === "chunk") throw new RangeError("it sent a chunk outside a stream");
    else this.#resolve(reply);
  }

  fail(failure: (mayHaveRun: boolean) => TfaasError): void {
    const error = failure(this.#state === "sent" && !this.#request.readOnly);
    this.#end();
    if (this.#output === undefined) return this.#reject(error);
    this.#request.input?.stop();
    this.#output.fail(error);
  }

  /** The enclave says that the request did not run. Throws if it has shown otherwise. */
  turnAway(message: string): void {
    if (this.#output || this.#request.input?.canRestart === false) {
      throw new RangeError("it turned away a call that had begun");
    }
    this.fail(() => new TransportError("misdirected", message));
  }

  #startOutput(): ChunkReader {
    if (this.#output || this.#request.message.case !== "call") throw new RangeError("it started a stream out of turn");
    return (this.#output = new ChunkReader({
      giveCredit: (cost) => this.#send({ case: "credit", value: { cost } }),
      cancel: () => this.#cancel(() => new TfaasError("UNAVAILABLE", "The caller left.", { mayHaveRun: true })),
    }));
  }

  #send(message: RequestMessage, payload?: Uint8Array): void {
    if (this.#state === "sent") this.#carrier.send(message, payload);
  }

  #cancel(failure: (mayHaveRun: boolean) => TfaasError): void {
    if (this.#state === "ended") return;
    const kind = this.#request.message.case;
    if (kind === "call" || kind === "readLogs") this.#send({ case: "cancel", value: {} });
    this.fail(failure);
  }

  #end(): void {
    this.#state = "ended";
    this.#stopListening?.();
    this.#carrier.forget();
  }
}

export function inputError(cause: unknown, mayHaveRun: boolean): TfaasError {
  const message = `The input's stream failed, so the call was cancelled: ${reasonOf(cause)}`;
  const code = cause instanceof TfaasError && cause.code === "TOO_LARGE" ? "TOO_LARGE" : "BAD_INPUT";
  return new TfaasError(code, message, { cause, mayHaveRun });
}
