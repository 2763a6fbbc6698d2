import MIMEType from "whatwg-mimetype";
import { FormData } from "../form-data.js";
import { URLSearchParams } from "../url/search-params.js";
import { decodeUtf8 } from "../utf8.js";
import { parseMultipart } from "./multipart.js";

/** The Fetch standard's "extract a MIME type": of several, the last valid one wins, and inherits a charset. */
export function mimeTypeOf(contentType: string): (MIMEType & { toString(): string }) | undefined {
  let result: MIMEType | undefined;
  let charset: string | undefined;
  for (const value of contentType.match(/(?:"(?:\\.|[^"])*"?|[^,])+/gs) ?? []) {
    const type = MIMEType.parse(value);
    if (!type || type.essence === "*/*") continue;
    if (type.essence !== result?.essence) charset = type.parameters.get("charset");
    else if (charset !== undefined && !type.parameters.has("charset")) type.parameters.set("charset", charset);
    result = type;
  }
  return result;
}

export function parseForm(bytes: Uint8Array, contentType: string): FormData {
  const type = mimeTypeOf(contentType);
  if (type?.essence === "multipart/form-data") return parseMultipart(bytes, type.parameters.get("boundary"));
  if (type?.essence !== "application/x-www-form-urlencoded") {
    throw new TypeError("A form's Content-Type must be multipart/form-data or application/x-www-form-urlencoded");
  }
  const form = new FormData();
  // The constructor drops one leading "?", which here would be part of a name.
  for (const [name, value] of new URLSearchParams(`?${decodeUtf8(bytes)}`)) form.append(name, value);
  return form;
}
