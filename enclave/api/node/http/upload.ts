import type { ByteSource } from "../../core/byte-source.js";
import type { Callback } from "../stream/index.js";

/** Hands a Writable's chunks to the network. A write is done when its chunk is taken, which gives back-pressure. */
export class Upload implements ByteSource {
  #written: { chunk: Uint8Array | undefined; callback: Callback } | undefined;
  #wake: (() => void) | undefined;
  #isCancelled = false;

  /** `undefined` ends the body. The writer waits for `callback` before it writes again. */
  write(chunk: Uint8Array | undefined, callback: Callback): void {
    if (this.#isCancelled) return callback();
    // A copy, as the writer may use its buffer again once called back.
    this.#written = { chunk: chunk && new Uint8Array(chunk), callback };
    this.#wake?.();
  }

  async read(): Promise<Uint8Array | undefined> {
    if (!this.#written && !this.#isCancelled) await new Promise<void>((resolve) => (this.#wake = resolve));
    const written = this.#written;
    if (!written) throw new TypeError("The request ended before its body did");
    this.#written = undefined;
    written.callback();
    return written.chunk;
  }

  /** Later writes are dropped. */
  cancel(): void {
    const written = this.#written;
    this.#written = undefined;
    this.#isCancelled = true;
    this.#wake?.();
    written?.callback();
  }
}
