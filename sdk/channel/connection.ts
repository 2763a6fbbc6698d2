import type { TLSSocket } from "node:tls";
import { reasonOf, TfaasError } from "../errors.js";
import { encodeFrameHead, ReplyReader, type Reply, type RequestMessage } from "../protocol/frames.js";
import { errorOf } from "../protocol/replies.js";
import { abortError, onAbort } from "./cancellation.js";
import { TransportError } from "./transport-error.js";

const MAX_ID = 0xffff_ffff;
// Above the socket's high-water mark, so that a batch cut short is always followed by "drain".
const MAX_BATCH_BYTES = 256 * 1024;

export interface Request {
  message: RequestMessage;
  payload?: Uint8Array;
  /** True if it changes nothing, and so is safe to repeat. */
  readOnly?: boolean;
}

interface Pending {
  request: Request;
  resolve(reply: Reply): void;
  reject(error: TfaasError): void;
}

/** Many requests in flight on one socket. It keeps Node alive only while one of them waits. */
export class Connection {
  readonly #socket: TLSSocket;
  readonly #peer: string;
  readonly #reader = new ReplyReader();
  readonly #pending = new Map<number, Pending>();
  /** Requests of which no byte has left yet, in order: these certainly have not run. */
  readonly #unsent = new Map<number, Request>();
  #lastId = 0;
  #isFlushScheduled = false;
  #failure: ((mayHaveRun: boolean) => TfaasError) | undefined;

  constructor(socket: TLSSocket, peer: string) {
    this.#socket = socket;
    this.#peer = peer;
    socket.on("data", (chunk: Buffer) => this.#receive(chunk));
    socket.on("drain", () => this.#flush());
    socket.on("error", (error) => this.#lose(error));
    socket.on("end", () => this.#lose());
    socket.on("close", () => this.#lose());
  }

  get isOpen(): boolean {
    return this.#failure === undefined;
  }

  /** Resolves with the enclave's reply, even if that is a failure. */
  send(request: Request, signal?: AbortSignal): Promise<Reply> {
    if (signal?.aborted) return Promise.reject(abortError(signal, false));
    if (this.#failure) return Promise.reject(this.#failure(false));
    const id = this.#nextId();
    const reply = new Promise<Reply>((resolve, reject) => this.#pending.set(id, { request, resolve, reject }));
    if (this.#pending.size === 1) this.#socket.ref();
    this.#enqueue(id, request);
    return signal ? reply.finally(onAbort(signal, () => this.#cancel(id, signal))) : reply;
  }

  /** Ends the connection, and fails each waiting request with an error from `failure`. */
  close(failure: (mayHaveRun: boolean) => TfaasError): void {
    if (this.#failure) return;
    this.#failure = failure;
    this.#socket.destroy();
    for (const [id, pending] of this.#pending)
      pending.reject(failure(!pending.request.readOnly && !this.#unsent.has(id)));
    this.#pending.clear();
    this.#unsent.clear();
  }

  #nextId(): number {
    do this.#lastId = (this.#lastId % MAX_ID) + 1;
    while (this.#pending.has(this.#lastId));
    return this.#lastId;
  }

  #enqueue(id: number, request: Request): void {
    this.#unsent.set(id, request);
    if (this.#isFlushScheduled) return;
    this.#isFlushScheduled = true;
    process.nextTick(() => {
      this.#isFlushScheduled = false;
      this.#flush();
    });
  }

  /** One write for all of a tick's requests. Behind a full socket they stay here, where they can be withdrawn. */
  #flush(): void {
    if (this.#socket.writableNeedDrain) return;
    this.#socket.cork();
    for (const [id, { message, payload }] of this.#unsent) {
      this.#unsent.delete(id);
      this.#socket.write(encodeFrameHead(id, message, payload?.length ?? 0));
      if (payload?.length) this.#socket.write(payload);
      if (this.#socket.writableLength >= MAX_BATCH_BYTES) break;
    }
    this.#socket.uncork();
  }

  #receive(chunk: Uint8Array): void {
    try {
      for (const reply of this.#reader.read(chunk)) {
        const { id, reply: message } = reply.frame;
        if (id === 0 && message.case === "failure") {
          const { code, message: text } = errorOf(message.value);
          this.close((mayHaveRun) => new TfaasError(code, text, { mayHaveRun }));
        }
        // A reply to a cancelled request finds nothing here.
        this.#take(id)?.resolve(reply);
      }
    } catch (cause) {
      const text = `${this.#peer} broke the protocol: ${reasonOf(cause)}. Check that it is a tfaas host.`;
      this.close((mayHaveRun) => new TfaasError("UNAVAILABLE", text, { cause, mayHaveRun }));
    }
  }

  #cancel(id: number, signal: AbortSignal): void {
    const pending = this.#take(id);
    if (pending === undefined) return;
    const wasSent = !this.#unsent.delete(id);
    if (wasSent && pending.request.message.case === "call")
      this.#enqueue(id, { message: { case: "cancel", value: {} } });
    pending.reject(abortError(signal, wasSent && !pending.request.readOnly));
  }

  #take(id: number): Pending | undefined {
    const pending = this.#pending.get(id);
    if (this.#pending.delete(id) && this.#pending.size === 0) this.#socket.unref();
    return pending;
  }

  #lose(cause?: unknown): void {
    this.close((mayHaveRun) => {
      const nextStep = mayHaveRun
        ? "The request may have run, so repeat it only if that is safe."
        : "Check that the host is running, and try again.";
      return new TransportError("dropped", `The connection to ${this.#peer} was lost. ${nextStep}`, {
        cause,
        mayHaveRun,
      });
    });
  }
}
