import stream, {
  type Callback,
  type Duplex,
  type Readable,
  type Stream,
  type Writable,
} from "readable-stream/lib/stream.js";
import { ReadableStream, WritableStream } from "../../web/streams.js";
import { invalidType } from "../errors.js";
import { nextTick } from "../process/next-tick.js";

/** Outside the promise, so that what the callback throws is not taken for its rejection. */
function settle(promise: Promise<unknown>, callback: Callback): void {
  promise.then(
    () => nextTick(callback),
    (error: unknown) => nextTick(callback, error),
  );
}

function readFrom(source: ReadableStream) {
  if (!(source instanceof ReadableStream)) throw invalidType("readableStream", "a ReadableStream", source);
  const reader = source.getReader();
  return {
    methods: {
      read(this: Readable) {
        reader.read().then(
          ({ done, value }) => this.push(done ? null : value),
          (error: unknown) => this.destroy(error),
        );
      },
    },
    closed: reader.closed,
    stop: (error: unknown) => reader.cancel(error),
  };
}

function writeTo(sink: WritableStream) {
  if (!(sink instanceof WritableStream)) throw invalidType("writableStream", "a WritableStream", sink);
  const writer = sink.getWriter();
  return {
    methods: {
      write: (chunk: unknown, _encoding: string, callback: Callback) => settle(writer.write(chunk), callback),
      final: (callback: Callback) => settle(writer.close(), callback),
    },
    closed: writer.closed,
    stop: (error: unknown) => (error ? writer.abort(error) : writer.close()),
  };
}

type Side = ReturnType<typeof readFrom | typeof writeTo>;

function adapt<Made extends Stream>(Kind: new (options: object) => Made, sides: Side[], options?: object): Made {
  const destroy = (error: Error | null, callback: Callback) => {
    settle(Promise.allSettled(sides.map(({ stop }) => stop(error))), () => callback(error));
  };
  const made = new Kind(Object.assign({ ...options, destroy }, ...sides.map(({ methods }) => methods)) as object);
  for (const { closed } of sides) closed.catch((error: unknown) => made.destroy(error));
  return made;
}

export function readableFromWeb(source: ReadableStream, options?: object): Readable {
  return adapt(stream.Readable, [readFrom(source)], options);
}

export function writableFromWeb(sink: WritableStream, options?: object): Writable {
  return adapt(stream.Writable, [writeTo(sink)], options);
}

export function duplexFromWeb(pair: { readable: ReadableStream; writable: WritableStream }, options?: object): Duplex {
  return adapt(stream.Duplex, [readFrom(pair.readable), writeTo(pair.writable)], { allowHalfOpen: false, ...options });
}
