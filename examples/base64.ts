// A string workload: encodes a text again and again, each round a third longer, then decodes it all back.
import { decodeBase64, encodeBase64 } from "./lib/base64.js";

const SAMPLE_LENGTH = 32;

export default function base64({ text, rounds }: { text: string; rounds: number }) {
  if (typeof text !== "string" || !Number.isInteger(rounds) || rounds < 1) {
    throw new TypeError('expected input such as { "text": "hello", "rounds": 8 }');
  }
  let encoded = toUtf8(text);
  for (let round = 0; round < rounds; round++) encoded = encodeBase64(toBytes(encoded));
  let decoded = encoded;
  for (let round = 0; round < rounds; round++) decoded = toCharacters(decodeBase64(decoded));
  return {
    encodedLength: encoded.length,
    encodedEnd: encoded.slice(-SAMPLE_LENGTH),
    roundTrips: decoded === toUtf8(text),
  };
}

/** One character for each byte of the text's UTF-8. */
function toUtf8(text: string): string {
  return encodeURIComponent(text).replace(/%(..)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

function toBytes(characters: string): Uint8Array {
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return bytes;
}

function toCharacters(bytes: Uint8Array): string {
  let characters = "";
  for (const byte of bytes) characters += String.fromCharCode(byte);
  return characters;
}
