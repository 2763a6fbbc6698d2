// The "ponyfill" entry changes no global.
import { ReadableStream } from "web-streams-polyfill";

export {
  ByteLengthQueuingStrategy,
  CountQueuingStrategy,
  ReadableByteStreamController,
  ReadableStream,
  ReadableStreamBYOBReader,
  ReadableStreamBYOBRequest,
  ReadableStreamDefaultController,
  ReadableStreamDefaultReader,
  TransformStream,
  TransformStreamDefaultController,
  WritableStream,
  WritableStreamDefaultController,
  WritableStreamDefaultWriter,
} from "web-streams-polyfill";

// The library is built for engines with no async generators, so its iterators lack what all others inherit.
const prototypeOf = (value: object) => Object.getPrototypeOf(value) as object;
const asyncIteratorPrototype = prototypeOf(prototypeOf(async function* () {}.prototype as object));
Object.setPrototypeOf(prototypeOf(new ReadableStream().values()), asyncIteratorPrototype);

/** Whether it was ever read or cancelled. The Streams standard shows this to other standards only. */
export function isDisturbed(stream: ReadableStream<unknown>): boolean {
  return (stream as unknown as { _disturbed: boolean })._disturbed;
}
