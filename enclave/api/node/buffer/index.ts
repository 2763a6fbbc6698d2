import { op } from "../../core/ops.js";
import { atob, btoa } from "../../web/base64.js";
import { Blob, File } from "../../web/blob.js";
import { withLazy } from "../define.js";
import { codedError } from "../errors.js";
import { Buffer as BufferClass, maxLength } from "./buffer.js";
import { findCodec } from "./codecs.js";
import { expectBytes, settings } from "./instance.js";

export type Buffer = BufferClass;
export const Buffer = BufferClass;

const maxStringLength = 2 ** 29 - 24;
const unencodable: Record<string, RegExp | null> = {
  ascii: /[^\0-\x7f]/gu,
  latin1: /[^\0-\xff]/gu,
  utf8: null,
  utf16le: null,
};

function transcode(source: Uint8Array, fromEncoding: string, toEncoding: string): Buffer {
  expectBytes(source, "source");
  const [from, to] = [findCodec(fromEncoding), findCodec(toEncoding)];
  if (!from || !to || !(from.name in unencodable && to.name in unencodable)) {
    throw codedError(Error, "U_ILLEGAL_ARGUMENT_ERROR", `Cannot transcode from ${fromEncoding} to ${toEncoding}`);
  }
  const [text, lost] = [from.toText(source), unencodable[to.name]];
  return Buffer.from(lost ? text.replace(lost, "?") : text, to.name);
}

function SlowBuffer(size: number): Buffer {
  return Buffer.allocUnsafeSlow(size);
}
SlowBuffer.prototype = Buffer.prototype;

export default withLazy(
  Object.assign(settings, {
    Buffer,
    SlowBuffer,
    transcode,
    isUtf8: op<(bytes: Uint8Array) => boolean>("isUtf8"),
    isAscii: op<(bytes: Uint8Array) => boolean>("isAscii"),
    kMaxLength: maxLength,
    kStringMaxLength: maxStringLength,
    constants: { MAX_LENGTH: maxLength, MAX_STRING_LENGTH: maxStringLength },
  }),
  { atob: () => atob, btoa: () => btoa, Blob: () => Blob, File: () => File },
);
