import { Buffer } from "./buffer/buffer.js";
import { codedError } from "./errors.js";

type Query = Record<string, string | string[] | undefined>;
type Transcoder = (text: string) => string;

function escape(value: unknown): string {
  const text = String(value);
  if (!text.isWellFormed()) throw codedError(URIError, "ERR_INVALID_URI", "URI malformed");
  return encodeURIComponent(text);
}

/** Leaves a stray "%" as it is. */
function unescapeBuffer(text: string, decodeSpaces = false): Buffer {
  const spaced = decodeSpaces ? text.replaceAll("+", " ") : text;
  const bytes = spaced.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  return Buffer.from(bytes, "latin1");
}

function unescape(text: string, decodeSpaces?: boolean): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return unescapeBuffer(text, decodeSpaces).toString();
  }
}

function toText(value: unknown): string {
  if (typeof value === "number") return Number.isFinite(value) ? String(value) : "";
  return ["string", "bigint", "boolean"].includes(typeof value) ? String(value) : "";
}

function stringify(
  query: unknown,
  separator?: string,
  equals?: string,
  options?: { encodeURIComponent?: Transcoder },
): string {
  if (typeof query !== "object" || query === null) return "";
  const encode = options?.encodeURIComponent ?? querystring.escape;
  return Object.entries(query)
    .flatMap(([name, values]) =>
      [values].flat().map((value) => encode(name) + (equals ? equals : "=") + encode(toText(value))),
    )
    .join(separator ? separator : "&");
}

function parse(
  text: unknown,
  separator?: string,
  equals?: string,
  options?: { maxKeys?: number; decodeURIComponent?: Transcoder },
): Query {
  const query = Object.create(null) as Query;
  if (typeof text !== "string") return query;
  const { maxKeys = 1000, decodeURIComponent: decoder = querystring.unescape } = options ?? {};
  const decode = (part: string) => {
    if (decoder === unescape)
      return /%[\da-f]{2}/i.test(part) ? unescape(part.replaceAll("+", " ")) : part.replaceAll("+", " ");
    try {
      return part && decoder(part.replaceAll("+", "%20"));
    } catch {
      return unescape(part.replaceAll("+", " "));
    }
  };

  const mark = equals ? equals : "=";
  for (const pair of text.split(separator ? separator : "&", maxKeys > 0 && maxKeys < Infinity ? maxKeys : undefined)) {
    if (pair === "") continue;
    const [head = ""] = pair.split(mark, 1);
    const [name, value] = [decode(head), decode(pair.slice(head.length + mark.length))];
    const earlier = query[name];
    if (Array.isArray(earlier)) earlier.push(value);
    else query[name] = earlier === undefined ? value : [earlier, value];
  }
  return query;
}

/** As documented, `escape` and `unescape` may be replaced. */
const querystring = { parse, decode: parse, stringify, encode: stringify, escape, unescape, unescapeBuffer };
export default querystring;
