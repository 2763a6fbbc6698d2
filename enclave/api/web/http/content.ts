import { isDisturbed, type ReadableStream } from "../streams.js";
import { streamFrom, takeStream } from "./byte-streams.js";
import { isWhole, type Payload } from "./payload.js";

/** One message's body. It becomes a stream only when a function asks for one. */
export class Content {
  #payload: Payload | undefined;
  #stream: ReadableStream<Uint8Array> | undefined;
  #isTaken = false;

  constructor(
    payload: Payload | undefined,
    /** The Content-Type that this kind of body implies. */
    readonly type?: string,
  ) {
    this.#payload = payload;
  }

  static ofStream(stream: ReadableStream<Uint8Array>): Content {
    const content = new Content(undefined);
    content.#stream = stream;
    content.requireUnused();
    return content;
  }

  get isUsed(): boolean {
    return this.#isTaken || (this.#stream !== undefined && isDisturbed(this.#stream));
  }

  get stream(): ReadableStream<Uint8Array> {
    if (this.#stream) return this.#stream;
    this.#stream = streamFrom(this.#payload ?? "");
    this.#payload = undefined;
    if (this.#isTaken) takeStream(this.#stream);
    return this.#stream;
  }

  requireUnused(): void {
    if (this.isUsed) throw new TypeError("The body has already been read. To read it twice, call clone() first");
    if (this.#stream?.locked) throw new TypeError("The body's stream is locked to a reader");
  }

  take(): Payload {
    this.requireUnused();
    this.#isTaken = true;
    const payload = this.#payload ?? takeStream(this.stream);
    this.#payload = undefined;
    return payload;
  }

  clone(): Content {
    this.requireUnused();
    if (this.#payload !== undefined && isWhole(this.#payload)) return new Content(this.#payload, this.type);
    const [kept, given] = this.stream.tee();
    this.#stream = kept;
    return Content.ofStream(given);
  }
}
