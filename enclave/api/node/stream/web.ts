import { withLazy } from "../define.js";

const names = `ReadableStream ReadableStreamDefaultReader ReadableStreamBYOBReader ReadableStreamBYOBRequest
  ReadableByteStreamController ReadableStreamDefaultController TransformStream TransformStreamDefaultController
  WritableStream WritableStreamDefaultWriter WritableStreamDefaultController ByteLengthQueuingStrategy
  CountQueuingStrategy TextEncoderStream TextDecoderStream CompressionStream DecompressionStream`.split(/\s+/);

// In Node too, these are the globals themselves.
export default withLazy(
  {},
  Object.fromEntries(names.map((name) => [name, (): unknown => Reflect.get(globalThis, name)])),
);
