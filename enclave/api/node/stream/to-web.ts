import stream, { type Readable, type Writable } from "readable-stream/lib/stream.js";
import { ReadableStream, WritableStream } from "../../web/streams.js";

export function readableToWeb(source: Readable, options: { strategy?: object } = {}): ReadableStream {
  const isBytes = !source.readableObjectMode;
  const size = (chunk: unknown) => (isBytes ? (chunk as Uint8Array | string).length : 1);
  let isCancelled = false;
  return new ReadableStream<unknown>(
    {
      start(controller) {
        source.pause().on("data", (chunk: unknown) => {
          if (isCancelled) return;
          // A copy, as a reader may transfer it.
          controller.enqueue(isBytes && chunk instanceof Uint8Array ? new Uint8Array(chunk) : chunk);
          if ((controller.desiredSize ?? 0) <= 0) source.pause();
        });
        stream.finished(source, { writable: false }, (error) => {
          if (error) controller.error(error);
          else if (!isCancelled) controller.close();
        });
      },
      pull() {
        source.resume();
      },
      cancel(reason: unknown) {
        isCancelled = true;
        source.destroy(reason);
      },
    },
    options.strategy ?? { highWaterMark: source.readableHighWaterMark, size },
  );
}

export function writableToWeb(sink: Writable): WritableStream {
  const finished = Promise.withResolvers<undefined>();
  // Only `close` waits for it, and may never be called.
  finished.promise.catch(() => undefined);
  let drained: typeof finished | undefined;
  return new WritableStream<unknown>(
    {
      start(controller) {
        sink.on("drain", () => drained?.resolve(undefined));
        stream.finished(sink, { readable: false }, (error) => {
          if (error) controller.error(error);
          for (const waiter of [drained, finished]) {
            if (error) waiter?.reject(error);
            else waiter?.resolve(undefined);
          }
        });
      },
      async write(chunk) {
        if (!sink.write(chunk) && sink.writableNeedDrain) await (drained = Promise.withResolvers()).promise;
      },
      close() {
        sink.end();
        return finished.promise;
      },
      abort(reason: unknown) {
        sink.destroy(reason);
      },
    },
    { highWaterMark: sink.writableObjectMode ? sink.writableHighWaterMark : 1 },
  );
}
