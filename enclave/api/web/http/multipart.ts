// multipart/form-data: written as the HTML standard says, and read as RFC 7578 says.
import { blobOver, bytesOfBlob, File } from "../blob.js";
import { crypto } from "../crypto/crypto.js";
import { FormData } from "../form-data.js";
import { decodeUtf8, encodeUtf8 } from "../utf8.js";
import { concatenate } from "./payload.js";

const [tab, lineFeed, carriageReturn, space, dash] = [9, 10, 13, 32, 45];

export function encodeMultipart(form: FormData): { bytes: Uint8Array; type: string } {
  // Whoever could guess the boundary could add fields through a value.
  const boundary = `----formdata-${crypto.randomUUID()}`;
  const chunks: Uint8Array[] = [];
  let text = "";
  for (const [name, value] of form) {
    text += `--${boundary}\r\nContent-Disposition: form-data; name="${escapeName(withCrLf(name))}"`;
    if (typeof value === "string") {
      text += `\r\n\r\n${withCrLf(value)}\r\n`;
    } else {
      text += `; filename="${escapeName(value.name)}"\r\nContent-Type: ${value.type || "application/octet-stream"}`;
      chunks.push(encodeUtf8(`${text}\r\n\r\n`), bytesOfBlob(value));
      text = "\r\n";
    }
  }
  chunks.push(encodeUtf8(`${text}--${boundary}--\r\n`));
  return { bytes: concatenate(chunks), type: `multipart/form-data; boundary=${boundary}` };
}

/** The form's files share `bytes`. */
export function parseMultipart(bytes: Uint8Array, boundary: string | undefined): FormData {
  if (!boundary) throw malformed("its Content-Type names no boundary");
  const form = new FormData();
  const delimiter = encodeUtf8(`\r\n--${boundary}`);
  const blankLine = encodeUtf8("\r\n\r\n");
  // The first delimiter needs no line break before it, unless it follows a preamble.
  let at = isAt(bytes, delimiter.subarray(2), 0) ? -2 : find(bytes, delimiter, 0, "its boundary is missing");
  for (;;) {
    at += delimiter.length;
    if (bytes[at] === dash && bytes[at + 1] === dash) return form;
    while (bytes[at] === space || bytes[at] === tab) at++;
    if (bytes[at] !== carriageReturn || bytes[at + 1] !== lineFeed) throw malformed("a boundary does not end its line");
    const headEnd = find(bytes, blankLine, at, "a part's headers do not end");
    const head = decodeUtf8(bytes.subarray(at, headEnd));
    at = find(bytes, delimiter, headEnd + 2, "its closing boundary is missing");
    appendPart(form, head, bytes.subarray(headEnd + blankLine.length, at));
  }
}

function appendPart(form: FormData, head: string, content: Uint8Array): void {
  const disposition = /\r\ncontent-disposition[ \t]*:[ \t]*form-data([^\r\n]*)/i.exec(head)?.[1] ?? "";
  const parameters = new Map<string, string>();
  for (const [, key = "", quoted, bare = ""] of disposition.matchAll(parameterPattern)) {
    parameters.set(key.toLowerCase(), quoted === undefined ? bare : unescapeName(quoted));
  }
  const name = parameters.get("name");
  if (name === undefined) throw malformed("a part has no name");
  const filename = decodeExtended(parameters.get("filename*")) ?? parameters.get("filename");
  if (filename === undefined) return form.append(name, decodeUtf8(content));
  const type = /\r\ncontent-type[ \t]*:([^\r\n]*)/i.exec(head)?.[1]?.trim() ?? "text/plain";
  form.append(name, new File([blobOver(content, "")], filename, { type }));
}

// Browsers leave a backslash as it is, and other clients put one before a quote. So only what follows tells the last quote.
const parameterPattern = /;[ \t]*([\w*-]+)[ \t]*=[ \t]*(?:"(.*?)(?:"(?=[ \t]*(?:;|$))|$)|([^; \t]*))/gs;

const withCrLf = (text: string) => text.replace(/\r\n?|\n/g, "\r\n");
const escapeName = (name: string) => name.replace(/[\r\n"]/g, encodeURIComponent);
const unescapeName = (name: string) => name.replaceAll('\\"', '"').replace(/%0[AD]|%22/gi, decodeURIComponent);

/** RFC 8187's form, as .NET writes it. */
function decodeExtended(value = ""): string | undefined {
  const encoded = /^utf-8'[^']*'(.*)/i.exec(value)?.[1];
  try {
    return encoded && decodeURIComponent(encoded);
  } catch {
    throw malformed("a file name is not UTF-8");
  }
}

function isAt(bytes: Uint8Array, pattern: Uint8Array, at: number): boolean {
  return pattern.every((byte, index) => bytes[at + index] === byte);
}

function find(bytes: Uint8Array, pattern: Uint8Array, from: number, otherwise: string): number {
  for (let at = from; (at = bytes.indexOf(carriageReturn, at)) >= 0; at++) if (isAt(bytes, pattern, at)) return at;
  throw malformed(otherwise);
}

function malformed(reason: string): TypeError {
  return new TypeError(`The body is not valid multipart/form-data: ${reason}`);
}
