import { Buffer } from "../buffer/buffer.js";
import { type Callback, Readable, Writable } from "../stream/index.js";

declare const console: Record<"log" | "error", (text: string) => void>;

/** Each write goes to the console, which ends the line itself. */
export function makeOutput(fd: 1 | 2): Writable {
  const write = (chunk: Uint8Array, _encoding: string, callback: Callback) => {
    console[fd === 1 ? "log" : "error"](Buffer.from(chunk).toString().replace(/\n$/, ""));
    callback();
  };
  return Object.assign(new Writable({ write }), { fd, isTTY: false });
}

/** It is empty. */
export function makeInput(): Readable {
  return Object.assign(Readable.from([], { objectMode: false }), { fd: 0, isTTY: false });
}
