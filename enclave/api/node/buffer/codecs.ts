// Node's encodings. Its decoders of hex and base64 never fail, where V8's are strict.
import { op } from "../../core/ops.js";
import { decodeUtf8, encodeUtf8 } from "../../web/utf8.js";
import { codedError } from "../errors.js";

type Bytes = Uint8Array<ArrayBuffer>;
export type Encoding = "utf8" | "utf16le" | "latin1" | "ascii" | "base64" | "base64url" | "hex";

export interface Codec {
  name: Encoding;
  toBytes: (text: string) => Bytes;
  toText: (bytes: Uint8Array) => string;
  byteLength: (text: string) => number;
}

const latin1ToBytes = op<(text: string) => Bytes>("latin1ToBytes");
const bytesToLatin1 = op<(bytes: Uint8Array, mask: number) => string>("bytesToLatin1");

const utf8: Codec = { name: "utf8", toBytes: encodeUtf8, toText: decodeUtf8, byteLength: op("utf8Length") };
const utf16le: Codec = {
  name: "utf16le",
  toBytes: op("utf16ToBytes"),
  toText: op("bytesToUtf16"),
  byteLength: (text) => text.length * 2,
};
const hex: Codec = {
  name: "hex",
  toBytes(text) {
    const end = text.search(/[^\da-f]/i);
    return Uint8Array.fromHex(text.slice(0, (end < 0 ? text.length : end) & ~1));
  },
  toText: (bytes) => bytes.toHex(),
  byteLength: (text) => text.length >>> 1,
};

function singleByte(name: Encoding, mask: number): Codec {
  return {
    name,
    toBytes: latin1ToBytes,
    toText: (bytes) => bytesToLatin1(bytes, mask),
    byteLength: (text) => text.length,
  };
}

function base64(alphabet: "base64" | "base64url"): Codec {
  const options = { alphabet, omitPadding: alphabet === "base64url" };
  return {
    name: alphabet,
    toBytes(text) {
      try {
        return Uint8Array.fromBase64(text, options);
      } catch {
        return Uint8Array.fromBase64(tidyBase64(text));
      }
    },
    toText: (bytes) => bytes.toBase64(options),
    byteLength: (text) => ((text.length - (text.endsWith("==") ? 2 : text.endsWith("=") ? 1 : 0)) * 3) >>> 2,
  };
}

/** Takes both alphabets, skips what is in neither, and stops at the first padding. */
function tidyBase64(text: string): string {
  const [head = ""] = text.split("=", 1);
  const digits = head
    .replace(/[^\w+/-]/g, "")
    .replaceAll("-", "+")
    .replaceAll("_", "/");
  return digits.length % 4 === 1 ? digits.slice(0, -1) : digits;
}

const latin1 = singleByte("latin1", 0xff);
const codecs = new Map<unknown, Codec>([
  ...[utf8, utf16le, hex, latin1, singleByte("ascii", 0x7f), base64("base64"), base64("base64url")].map(
    (codec) => [codec.name, codec] as const,
  ),
  ["utf-8", utf8],
  ["utf-16le", utf16le],
  ["ucs2", utf16le],
  ["ucs-2", utf16le],
  ["binary", latin1],
]);

export function findCodec(encoding: unknown): Codec | undefined {
  return codecs.get(encoding) ?? codecs.get(String(encoding).toLowerCase());
}

/** UTF-8 if none is named. */
export function codecOf(encoding: unknown): Codec {
  const codec = encoding === undefined ? utf8 : findCodec(encoding);
  if (!codec) throw codedError(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${String(encoding)}`);
  return codec;
}

/** Writes as many whole characters as fit, and gives the number of bytes. */
export function writeText(target: Uint8Array, text: string, codec: Codec): number {
  // One more than could fit, so that a surrogate pair at the end stays whole.
  const bytes = codec.toBytes(codec === utf8 ? text.slice(0, target.length + 1) : text);
  let length = Math.min(bytes.length, target.length);
  if (codec === utf16le) length -= length % 2;
  while (codec === utf8 && ((bytes[length] ?? 0) & 0xc0) === 0x80) length--;
  target.set(length === bytes.length ? bytes : bytes.subarray(0, length));
  return length;
}
