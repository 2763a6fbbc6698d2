import type { TLSSocket } from "node:tls";
import type { Checkpoint, Failure } from "../../generated/tfaas/channel_pb.js";
import { reasonOf, TfaasError } from "../errors.js";
import { encodeFrameHead, ReplyReader, type Reply, type RequestMessage } from "../protocol/frames.js";
import { errorOf } from "../protocol/replies.js";
import { abortError } from "./cancellation.js";
import { Exchange, type Answer, type Carrier, type Request } from "./exchange.js";
import { afterThisTick } from "./next-tick.js";
import { TransportError } from "./transport-error.js";

const MAX_ID = 0xffff_ffff;
// Above the socket's high-water mark, so that a batch cut short is always followed by "drain".
const MAX_BATCH_BYTES = 256 * 1024;
// Less than the enclave allows. A process that was suspended must not write to a socket that has closed meanwhile.
const MAX_IDLE_MS = 60_000;

interface Outgoing {
  id: number;
  message: RequestMessage;
  payload?: Uint8Array | undefined;
  /** Set on the frame that opens a request. */
  exchange?: Exchange;
}

/** Many requests in flight on one socket. It keeps Node alive only while one of them waits. */
export class Connection {
  /** The last that the peer sent. */
  checkpoint: Checkpoint | undefined;
  /** Called before the reply that brought a checkpoint is delivered. */
  onCheckpoint: ((checkpoint: Checkpoint, reply: Reply) => void) | undefined;
  onClose: (() => void) | undefined;

  readonly #socket: TLSSocket;
  readonly #peer: string;
  readonly #reader = new ReplyReader();
  readonly #pending = new Map<number, Exchange>();
  /** Frames of which no byte has left yet, in order. Credit bounds each stream's share. */
  readonly #unsent = new Set<Outgoing>();
  #lastId = 0;
  #isFlushScheduled = false;
  #isLeaving = false;
  #idleSinceMs = Date.now();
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

  /** False once new requests belong on a new connection. */
  get takesRequests(): boolean {
    if (this.#failure || this.#isLeaving) return false;
    return this.#pending.size > 0 || Date.now() - this.#idleSinceMs < MAX_IDLE_MS;
  }

  /** Resolves with the enclave's first reply, even if that is a failure. `signal` counts until the final one. */
  send(request: Request, signal?: AbortSignal): Promise<Answer> {
    if (signal?.aborted) return Promise.reject(abortError(signal, false));
    if (this.#failure) return Promise.reject(this.#failure(false));
    const id = this.#nextId();
    const carrier: Carrier = {
      send: (message, payload) => this.#enqueue({ id, message, payload }),
      forget: () => {
        this.#unsent.delete(opening);
        if (this.#pending.delete(id) && this.#pending.size === 0) this.#rest();
      },
    };
    const exchange = new Exchange(request, carrier, signal);
    const opening = { id, message: request.message, payload: request.payload, exchange };
    if (this.#pending.set(id, exchange).size === 1) this.#socket.ref();
    this.#enqueue(opening);
    return exchange.answer;
  }

  /** Ends the connection, and fails each waiting request with an error from `failure`. */
  close(failure: (mayHaveRun: boolean) => TfaasError): void {
    if (this.#failure) return;
    this.#failure = failure;
    this.#socket.destroy();
    for (const exchange of this.#pending.values()) exchange.fail(failure);
    this.#unsent.clear();
    this.onClose?.();
  }

  /** Takes no more requests, and closes once those in flight have been answered. */
  leave(): void {
    this.#isLeaving = true;
    if (this.#pending.size === 0) this.#lose();
  }

  #rest(): void {
    this.#idleSinceMs = Date.now();
    this.#socket.unref();
    if (this.#isLeaving) this.#lose();
  }

  #nextId(): number {
    do this.#lastId = (this.#lastId % MAX_ID) + 1;
    while (this.#pending.has(this.#lastId));
    return this.#lastId;
  }

  #enqueue(frame: Outgoing): void {
    this.#unsent.add(frame);
    if (this.#isFlushScheduled) return;
    this.#isFlushScheduled = true;
    afterThisTick(() => {
      this.#isFlushScheduled = false;
      this.#flush();
    });
  }

  /** One write for all of a tick's requests. Behind a full socket they stay here, where they can be withdrawn. */
  #flush(): void {
    if (this.#socket.writableNeedDrain) return;
    this.#socket.cork();
    for (const frame of this.#unsent) {
      const { id, message, payload, exchange } = frame;
      this.#unsent.delete(frame);
      this.#socket.write(encodeFrameHead(id, message, payload?.length ?? 0));
      if (payload?.length) this.#socket.write(payload);
      exchange?.markSent();
      if (this.#socket.writableLength >= MAX_BATCH_BYTES) break;
    }
    this.#socket.uncork();
  }

  #receive(chunk: Uint8Array): void {
    try {
      for (const reply of this.#reader.read(chunk)) this.#dispatch(reply);
    } catch (cause) {
      const text = `${this.#peer} broke the protocol: ${reasonOf(cause)}. Check that it is a tfaas host.`;
      this.close((mayHaveRun) => new TfaasError("UNAVAILABLE", text, { cause, mayHaveRun }));
    }
  }

  #dispatch(reply: Reply): void {
    const { id, reply: message, checkpoint } = reply.frame;
    if (checkpoint) {
      this.checkpoint = checkpoint;
      this.onCheckpoint?.(checkpoint, reply);
    }
    for (const ofState of reply.frame.stateCheckpoints) this.onCheckpoint?.(ofState, reply);
    if (message.case === "goAway") return this.leave();
    if (message.case === "failure" && message.value.isMisdirected) return this.#turnAway(id, message.value);
    if (message.case === "failure" && id === 0) {
      const { code, message: text } = errorOf(message.value);
      return this.close((mayHaveRun) => new TfaasError(code, text, { mayHaveRun }));
    }
    // A reply to a cancelled request finds nothing here.
    this.#pending.get(id)?.receive(reply);
  }

  /** The id 0 stands for every request that has no answer. */
  #turnAway(id: number, { message }: Failure): void {
    for (const exchange of id === 0 ? this.#pending.values() : [this.#pending.get(id)]) exchange?.turnAway(message);
    this.leave();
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
