import { DOMException } from "./dom-exception.js";
import { expectArguments, toDomString } from "./webidl.js";

const maxArguments = 8192;

export function btoa(data: string): string {
  expectArguments(arguments.length, 1);
  const text = toDomString(data);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code > 0xff) throw new DOMException("btoa takes only characters up to U+00FF", "InvalidCharacterError");
    bytes[index] = code;
  }
  return bytes.toBase64();
}

export function atob(data: string): string {
  expectArguments(arguments.length, 1);
  const bytes = decode(toDomString(data));
  let text = "";
  for (let start = 0; start < bytes.length; start += maxArguments) {
    text += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(start, start + maxArguments)) as string;
  }
  return text;
}

function decode(base64: string): Uint8Array {
  try {
    return Uint8Array.fromBase64(base64);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new DOMException("The string is not valid base64", "InvalidCharacterError");
  }
}
