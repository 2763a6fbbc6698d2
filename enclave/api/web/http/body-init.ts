import { Blob, bytesOfBlob } from "../blob.js";
import { FormData } from "../form-data.js";
import { ReadableStream } from "../streams.js";
import { isObject, toDomString } from "../webidl.js";
import { sourceOverIterable } from "./byte-streams.js";
import { Content } from "./content.js";
import { toBytes } from "./convert.js";
import { encodeMultipart } from "./multipart.js";

export type BodyInit = string | object;

// A tag is looked at before its class, so that no class is loaded only to be ruled out.
export function toContent(init: BodyInit): Content {
  if (!isObject(init)) return new Content(toDomString(init), "text/plain;charset=UTF-8");
  const bytes = toBytes(init);
  // Not slice(), which zeroes its copy first.
  if (bytes) return new Content(new Uint8Array(bytes));
  const tag: unknown = Reflect.get(init, Symbol.toStringTag);
  if (tag === "URLSearchParams")
    return new Content(toDomString(init), "application/x-www-form-urlencoded;charset=UTF-8");
  if (Symbol.asyncIterator in init) {
    if (tag === "ReadableStream" && init instanceof ReadableStream)
      return Content.ofStream(init as ReadableStream<never>);
    return new Content(sourceOverIterable(init as AsyncIterable<unknown>));
  }
  if (init instanceof Blob) return new Content(bytesOfBlob(init), init.type || undefined);
  if (!(init instanceof FormData)) return toContent(toDomString(init));
  const multipart = encodeMultipart(init);
  return new Content(multipart.bytes, multipart.type);
}
