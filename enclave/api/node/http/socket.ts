import { Timer } from "../../core/timers.js";
import { expectNumber, outOfRange } from "../errors.js";
import { EventEmitter } from "../events.js";

/** Stands for a request's connection, which the enclave keeps. Packages time it and destroy it; no bytes pass through. */
export class Socket extends EventEmitter {
  readonly connecting = false;
  readable = true;
  writable = true;
  destroyed = false;
  timeout: number | undefined;
  #timer: Timer | undefined;
  #isReleased = false;

  constructor(
    readonly encrypted: boolean,
    private readonly onDestroy: (error?: Error) => void,
  ) {
    super();
  }

  /** Emits "timeout" when nothing has been sent or received for this long. */
  setTimeout(idleMs: number, listener?: () => void): this {
    expectNumber(idleMs, "msecs");
    if (!(idleMs >= 0 && idleMs < Infinity)) throw outOfRange("msecs", "a non-negative finite number", idleMs);
    this.timeout = idleMs;
    this.#timer?.close();
    if (idleMs === 0 || this.#isReleased) return this;
    this.#timer = new Timer(() => this.emit("timeout"), [], idleMs);
    return listener ? this.once("timeout", listener) : this;
  }

  noteActivity(): void {
    this.#timer?.refresh();
  }

  /** Its request is done. As with a connection that is kept alive, there is no "close". */
  release(): void {
    this.#isReleased = true;
    this.#timer?.close();
  }

  destroy(error?: Error): this {
    if (this.#isReleased) return this;
    this.release();
    Object.assign(this, { destroyed: true, readable: false, writable: false });
    this.onDestroy(error);
    void Promise.resolve().then(() => this.emit("close", error !== undefined));
    return this;
  }

  address(): object {
    return {};
  }
}

// These tune a real connection.
for (const name of ["setKeepAlive", "setNoDelay", "ref", "unref"]) {
  Reflect.set(Socket.prototype, name, function (this: Socket) {
    return this;
  });
}
