import { Level, log } from "../../web/console/output.js";
import { Buffer } from "../buffer/buffer.js";
import { type Callback, Readable, Writable } from "../stream/index.js";

/** Each write is one entry of the log, which ends the line itself. */
export function makeOutput(fd: 1 | 2): Writable {
  const write = (chunk: Uint8Array, _encoding: string, callback: Callback) => {
    log(fd === 1 ? Level.Log : Level.Error, () => Buffer.from(chunk).toString().replace(/\n$/, ""));
    callback();
  };
  return Object.assign(new Writable({ write }), { fd, isTTY: false });
}

/** It is empty. */
export function makeInput(): Readable {
  return Object.assign(Readable.from([], { objectMode: false }), { fd: 0, isTTY: false });
}
