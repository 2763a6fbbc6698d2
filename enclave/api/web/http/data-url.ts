import { mimeTypeOf } from "./media-types.js";
import type { Response } from "./response.js";
import { responseFromWire } from "./wire.js";

/** Packages fetch these for the WebAssembly that they carry inline. `url` is normalised, and so is ASCII. */
export function fetchDataUrl(url: string): Response {
  const withoutFragment = url.replace(/#.*/s, "");
  const [, label, escaped] = /^data:([^,]*),(.*)$/s.exec(withoutFragment) ?? [];
  if (label === undefined || escaped === undefined) throw new TypeError("A data: URL needs a comma before its data");
  const text = escaped.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  const type = label.trim().replace(/; *base64$/i, "");
  const body = type === label.trim() ? Uint8Array.from(text, (byte) => byte.charCodeAt(0)) : fromBase64(text);
  const contentType = mimeTypeOf(type.startsWith(";") ? `text/plain${type}` : type)?.toString();
  return responseFromWire({
    status: 200,
    statusText: "OK",
    headers: [["content-type", contentType ?? "text/plain;charset=US-ASCII"]],
    url: withoutFragment,
    redirected: false,
    body,
  });
}

function fromBase64(text: string): Uint8Array {
  try {
    return Uint8Array.fromBase64(text);
  } catch (cause) {
    throw new TypeError("A data: URL's base64 is not valid", { cause });
  }
}
