// Node's own streams, as its makers publish them, and what that package leaves out.
import stream, { type Callback } from "readable-stream/lib/stream.js";
import type * as types from "readable-stream/lib/stream.js";
import { duplexFromWeb, readableFromWeb, writableFromWeb } from "./from-web.js";
import { readableToWeb, writableToWeb } from "./to-web.js";

export type { Callback, TransformCallback } from "readable-stream/lib/stream.js";
export type Stream = types.Stream;
export type Readable = types.Readable;
export type Writable = types.Writable;
export type Duplex = types.Duplex;
export type Transform = types.Transform;

export const Stream = stream;
export const { Transform, PassThrough, finished, pipeline, addAbortSignal } = stream;

// Each adapter is wrapped, so that the web's streams load only when one is called.
export const Readable = Object.assign(stream.Readable, {
  fromWeb: (...args: Parameters<typeof readableFromWeb>) => readableFromWeb(...args),
  toWeb: (...args: Parameters<typeof readableToWeb>) => readableToWeb(...args),
});
export const Writable = Object.assign(stream.Writable, {
  fromWeb: (...args: Parameters<typeof writableFromWeb>) => writableFromWeb(...args),
  toWeb: (writable: Writable) => writableToWeb(writable),
});
export const Duplex = Object.assign(stream.Duplex, {
  fromWeb: (...args: Parameters<typeof duplexFromWeb>) => duplexFromWeb(...args),
  toWeb: (duplex: Duplex) => ({ readable: readableToWeb(duplex), writable: writableToWeb(duplex) }),
});

/** Two ends, each of which reads what the other writes. */
function duplexPair(options?: object): Duplex[] {
  const blockedWrites: (Callback | undefined)[] = [];
  const ends: Duplex[] = [0, 1].map(
    (side) =>
      new Duplex({
        ...options,
        read() {
          const resume = blockedWrites[1 - side];
          blockedWrites[1 - side] = undefined;
          resume?.();
        },
        write(chunk: unknown, _encoding: string, callback: Callback) {
          if (ends[1 - side]?.push(chunk)) callback();
          else blockedWrites[side] = callback;
        },
        final(callback: Callback) {
          ends[1 - side]?.once("end", callback).push(null);
        },
      }),
  );
  return ends;
}

export default Object.assign(stream, { duplexPair });
