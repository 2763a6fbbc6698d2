// Reads a stream line by line. What needs a terminal is not offered.
import { EventEmitter, on } from "./events.js";
import type { Readable } from "./stream/index.js";
import { StringDecoder } from "./string-decoder.js";
import { refuser } from "./unavailable/refuser.js";

class Interface extends EventEmitter {
  readonly input: Readable;
  closed = false;
  readonly #decoder = new StringDecoder();
  #partialLine = "";
  #endedInReturn = false;

  constructor(source: Readable | { input: Readable }) {
    super();
    this.input = "input" in source ? source.input : source;
    this.input.on("data", this.#onData).on("end", this.#onEnd).on("error", this.#onError).resume();
  }

  readonly #onData = (chunk: string | Uint8Array) => {
    const text = this.#decoder.write(chunk);
    if (text === "") return;
    const lines = text.slice(this.#endedInReturn && text.startsWith("\n") ? 1 : 0).split(/\r\n?|\n/);
    lines[0] = this.#partialLine + (lines[0] ?? "");
    this.#partialLine = lines.pop() ?? "";
    this.#endedInReturn = text.endsWith("\r");
    for (const line of lines) this.emit("line", line);
  };

  readonly #onEnd = () => {
    if (this.#partialLine !== "") this.emit("line", this.#partialLine);
    this.close();
  };

  readonly #onError = (error: unknown) => this.emit("error", error);

  pause(): this {
    this.input.pause();
    this.emit("pause");
    return this;
  }

  resume(): this {
    if (this.closed) return this;
    this.input.resume();
    this.emit("resume");
    return this;
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.input.off("data", this.#onData).off("end", this.#onEnd).off("error", this.#onError);
    this.pause().emit("close");
  }

  [Symbol.asyncIterator](): AsyncGenerator {
    // Made now, so that no line is missed before the first is asked for.
    const events = on(this, "line", { close: ["close"], highWaterMark: 1024 });
    return (async function* () {
      for await (const [line] of events) yield line;
    })();
  }
}

const lineReading = { Interface, createInterface: (source: Readable | { input: Readable }) => new Interface(source) };
const forTerminals = ["clearLine", "clearScreenDown", "cursorTo", "emitKeypressEvents", "moveCursor"];

export default {
  ...lineReading,
  ...Object.fromEntries(forTerminals.map((name) => [name, refuser("readline", name, "an enclave has no terminal")])),
  promises: lineReading,
};
