// Loggers write to the standard streams by number.
import { Buffer } from "../buffer/buffer.js";
import { process } from "../process/index.js";
import { files } from "./catalog.js";
import { refuser } from "./refuser.js";

const isStandard = (fd: unknown) => fd === 1 || fd === 2;

export function writeSync(fd: unknown, data: string | Uint8Array, offset?: unknown, length?: unknown): unknown {
  if (!isStandard(fd)) return refuser("fs", "writeSync", files)();
  const start = typeof data !== "string" && typeof offset === "number" ? offset : 0;
  const bytes = Buffer.from(data).subarray(start, typeof length === "number" ? start + length : undefined);
  (fd === 1 ? process.stdout : process.stderr).write(bytes);
  return bytes.length;
}

export function write(fd: unknown, data: string | Uint8Array, ...rest: unknown[]): void {
  if (isStandard(fd)) process.nextTick(rest.pop(), null, writeSync(fd, data, ...rest), data);
  else refuser("fs", "write", files)(...rest);
}
