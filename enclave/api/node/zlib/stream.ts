import { Buffer } from "../buffer/index.js";
import { asPlainConstructor } from "../define.js";
import { type Callback, finished, Transform } from "../stream/index.js";
import { constants } from "./constants.js";
import { Engine } from "./engine.js";
import { type Mode, type Options, readTuning } from "./options.js";

/** A flush waits its turn among the writes, as an empty chunk. */
const flushKinds = new WeakMap<object, number>();
/** For a stream whose reader is behind: how it goes on. */
const paused = new WeakMap<object, () => void>();

// Its state is set in `construct`, under Node's private names, which pngjs and minizlib use.
class ZlibStream extends Transform {
  declare _handle: Engine;
  declare _chunkSize: number;
  declare _outOffset: number;

  get _outBuffer(): Buffer {
    return Buffer.alloc(this._chunkSize);
  }

  get bytesWritten(): number {
    return this._handle.bytesWritten;
  }

  flush(kind: number | Callback = this._handle.settings.fullFlush, callback?: Callback): void {
    if (typeof kind === "function") return this.flush(undefined, kind);
    if (!this.writableEnded) {
      const marker = Buffer.alloc(0);
      flushKinds.set(marker, kind);
      this.write(marker, callback);
    } else if (callback) {
      if (this.writableFinished) queueCallback(callback);
      else this.once("end", callback);
    }
  }

  params(level: number, strategy: number, callback?: Callback): void {
    const tuning = readTuning({ level, strategy });
    this.flush(constants.Z_SYNC_FLUSH, (error) => {
      if (!error && !this.destroyed && !this._handle.codec.isEnded) this._handle.codec.tune(...tuning);
      callback?.();
    });
  }

  reset(): void {
    this._handle.reset();
  }

  close(callback?: Callback): void {
    if (callback) finished(this, {}, callback);
    this.destroy();
  }

  _processChunk(chunk: Uint8Array, flush: number): Buffer {
    return this._handle.collect(chunk, flush);
  }

  override _transform(chunk: Buffer, _encoding: string, callback: Callback): void {
    const engine = this._handle;
    const endBytes = engine.bytesWritten + chunk.length;
    pump(this, engine.process(chunk, flushKinds.get(chunk) ?? engine.settings.flush), (error) => {
      // What follows the compressed data is ignored.
      if (!error && engine.bytesWritten < endBytes) this.push(null);
      callback(error);
    });
  }

  override _flush(callback: Callback): void {
    pump(this, this._handle.process(new Uint8Array(), this._handle.settings.finishFlush), callback);
  }

  override _read(size: number): void {
    const resume = paused.get(this);
    paused.delete(this);
    if (resume) resume();
    else super._read(size);
  }

  override _destroy(error: Error | null, callback: Callback): void {
    this._handle.close();
    callback(error);
  }
}

function queueCallback(callback: Callback): void {
  void Promise.resolve().then(() => callback());
}

/** Like Node, gives no output before `write` has returned, and no more than the reader has room for. */
function pump(stream: ZlibStream, outputs: Iterator<Buffer, void>, callback: Callback): void {
  queueCallback(() => {
    while (!stream.destroyed) {
      let output;
      try {
        output = outputs.next();
      } catch (error) {
        return callback(error as Error);
      }
      if (output.done) break;
      if (!stream.push(output.value)) return void paused.set(stream, () => pump(stream, outputs, callback));
    }
    callback();
  });
}

export function streamClass(mode: Mode): new (options?: Options) => ZlibStream {
  const named = Object.defineProperty(class extends ZlibStream {}, "name", { value: mode });
  const Constructor = asPlainConstructor(named, function construct(this: unknown, options?: Options): unknown {
    if (!(this instanceof named)) return new Constructor(options);
    const engine = new Engine(mode, options ?? {});
    Reflect.apply(Transform, this, [{ ...options, flush: undefined, encoding: undefined, objectMode: false }]);
    return Object.assign(this, { _handle: engine, _chunkSize: engine.settings.chunkBytes, _outOffset: 0 });
  });
  return Constructor;
}
