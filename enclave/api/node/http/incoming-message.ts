import type { ByteSource } from "../../core/byte-source.js";
import type { HeaderPair } from "../../web/http/header-map.js";
import { Buffer } from "../buffer/index.js";
import { codedError } from "../errors.js";
import { type Callback, Readable } from "../stream/index.js";
import type { Socket } from "./socket.js";

export class IncomingMessage extends Readable {
  httpVersion = "1.1";
  httpVersionMajor = 1;
  httpVersionMinor = 1;
  method: string | null = null;
  url = "";
  statusCode: number | null = null;
  statusMessage: string | null = null;
  headers: Record<string, string | string[]> = {};
  rawHeaders: string[] = [];
  trailers = {};
  rawTrailers = [];
  complete = false;
  aborted = false;
  connection: Socket | undefined;

  constructor(public socket?: Socket) {
    super();
    this.connection = socket;
  }

  setTimeout(idleMs: number, listener?: () => void): this {
    if (listener) this.on("timeout", listener);
    this.socket?.setTimeout(idleMs);
    return this;
  }

  override _read(): void {
    // Whoever makes a message of their own pushes its body.
  }

  override _destroy(error: Error | null, callback: Callback): void {
    if (!this.readableEnded || !this.complete) {
      this.aborted = true;
      this.emit("aborted");
      this.socket?.destroy(error ?? undefined);
    }
    // As in Node, a broken response is no uncaught error.
    callback(this.listenerCount("error") > 0 ? error : null);
  }
}

/** Gives a message its headers, and a body that is read only as fast as the message is. */
export function receive(message: IncomingMessage, headers: HeaderPair[], body: ByteSource | undefined): void {
  const cookies = headers.filter(([name]) => name === "set-cookie").map(([, value]) => value);
  message.headers = { ...Object.fromEntries(headers), ...(cookies.length > 0 && { "set-cookie": cookies }) };
  message.rawHeaders = headers.flat();
  const read = async () => {
    let chunk: Uint8Array | undefined;
    try {
      do chunk = await body?.read();
      while (chunk?.length === 0);
    } catch {
      message.socket?.destroy(); // Which ends the request, and so the message.
      return;
    }
    message.socket?.noteActivity();
    message.complete = !chunk;
    message.push(chunk ? Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length) : null);
  };
  message._read = () => void read();
}

export function connectionReset(message: string): Error {
  return codedError(Error, "ECONNRESET", message);
}
