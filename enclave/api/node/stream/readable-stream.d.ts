// The parts of the package that this folder and Node's other modules use.
declare module "readable-stream/lib/stream.js" {
  const Emitter: typeof import("../event-emitter.js").EventEmitter;
  export type Callback = (error?: Error | null) => void;
  export type TransformCallback = (error?: Error | null, chunk?: unknown) => void;

  class Stream extends Emitter {
    constructor(options?: object);
    destroyed: boolean;
    readonly closed: boolean;
    readonly errored: Error | null;
    destroy(error?: unknown): this;
    _destroy(error: Error | null, callback: Callback): void;
    pipe<Target>(target: Target, options?: { end?: boolean }): Target;
  }

  class Readable extends Stream {
    static from(source: Iterable<unknown> | AsyncIterable<unknown>, options?: object): Readable;
    readable: boolean;
    readonly readableEnded: boolean;
    readonly readableFlowing: boolean | null;
    readonly readableLength: number;
    readonly readableHighWaterMark: number;
    readonly readableObjectMode: boolean;
    _read(size: number): void;
    read(size?: number): unknown;
    push(chunk: unknown, encoding?: string): boolean;
    unshift(chunk: unknown, encoding?: string): void;
    setEncoding(encoding: string): this;
    pause(): this;
    resume(): this;
    [Symbol.asyncIterator](): AsyncIterableIterator<unknown>;
  }

  interface Writing {
    writable: boolean;
    readonly writableEnded: boolean;
    readonly writableFinished: boolean;
    readonly writableLength: number;
    readonly writableNeedDrain: boolean;
    readonly writableHighWaterMark: number;
    readonly writableObjectMode: boolean;
    _write(chunk: unknown, encoding: string, callback: Callback): void;
    _final(callback: Callback): void;
    write(chunk: unknown, encoding?: string | Callback, callback?: Callback): boolean;
    end(chunk?: unknown, encoding?: string | Callback, callback?: Callback): this;
    cork(): void;
    uncork(): void;
  }

  interface Transforming {
    _transform(chunk: unknown, encoding: string, callback: TransformCallback): void;
    _flush(callback: TransformCallback): void;
  }

  type Writable = Stream & Writing;
  type Duplex = Readable & Writing;
  type Transform = Duplex & Transforming;

  const stream: typeof Stream & {
    Readable: typeof Readable;
    Writable: new (options?: object) => Writable;
    Duplex: new (options?: object) => Duplex;
    Transform: new (options?: object) => Transform;
    PassThrough: new (options?: object) => Transform;
    finished: (stream: Stream, options: object, callback: Callback) => () => void;
    pipeline: (...streamsAndCallback: unknown[]) => unknown;
    addAbortSignal: (signal: unknown, stream: Stream) => Stream;
    setDefaultHighWaterMark: (objectMode: boolean, value: number) => void;
  };
  export default stream;
  export type { Stream, Readable, Writable, Duplex, Transform };
}
