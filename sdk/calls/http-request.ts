import { WINDOW_COST } from "../channel/credit.js";
import { reasonOf, TfaasError } from "../errors.js";
import { encodeText, isBytes } from "../protocol/bytes.js";
import { isStream, type StreamSource } from "../protocol/input-stream.js";
import type { FetchOptions } from "../remote-function.js";
import type { CallContent } from "./caller.js";

// A frame past 64 KiB would fail the whole connection. The rest is for the function's id and hash.
const MAX_HEAD_BYTES = 63 * 1024;
const HEADER_OVERHEAD_BYTES = 12;

/** The call that stands for an HTTP request to `path`, below a function's URL on `host`. */
export async function encodeRequest(host: string, path: string, options: FetchOptions): Promise<CallContent> {
  const request = makeRequest(host, path, options);
  const { pathname, search } = new URL(request.url);
  // A browser's Request drops headers such as Cookie, to protect servers that trust them. Here they are only data.
  const headers = new Headers(options.headers);
  const type = request.headers.get("content-type");
  if (type !== null) headers.set("content-type", type);
  if (!headers.has("host")) headers.set("host", host);

  const { body, bytes } = await bodyOf(request, options.body);
  if (bytes !== undefined) headers.set("content-length", String(bytes));
  const http = {
    method: request.method,
    target: pathname + search,
    // A header's value is a string of bytes, one to a character.
    headers: [...headers].map(([name, value]) => ({ name, value: Uint8Array.from(value, (c) => c.charCodeAt(0)) })),
  };
  const headBytes = http.headers.reduce(
    (sum, { name, value }) => sum + name.length + value.length + HEADER_OVERHEAD_BYTES,
    http.method.length + http.target.length,
  );
  if (headBytes > MAX_HEAD_BYTES) {
    throw new TfaasError("TOO_LARGE", "The path and headers are past the limit of 64 KiB. Move data to the body.");
  }
  if (isBytes(body)) return { fields: { http }, payload: body };
  return { fields: { http }, input: { source: body, encode: encodeBodyPart } };
}

/** The platform's Request checks the method and headers, and encodes forms. */
function makeRequest(host: string, path: string, { method, headers, body }: FetchOptions): Request {
  if (typeof path !== "string" || !path.startsWith("/")) {
    const message = `The path must start with a slash, as in "/users?page=2". It lies below the function's URL.`;
    throw new TfaasError("BAD_INPUT", message);
  }
  try {
    return new Request(`https://${host}${path}`, { method, headers, body: isStream(body) ? new Uint8Array() : body });
  } catch (cause) {
    throw new TfaasError("BAD_INPUT", `The request cannot be sent: ${reasonOf(cause)}`, { cause });
  }
}

/** A small body travels with the call. Any other streams, so that it need not fit in the function's memory. */
async function bodyOf(
  request: Request,
  given: FetchOptions["body"],
): Promise<{ body: Uint8Array | StreamSource; bytes?: number }> {
  if (isStream(given)) return { body: given };
  if (given === undefined || given === null) return { body: new Uint8Array() };
  // These two may be backed by files of any size.
  if (given instanceof Blob) return { body: given.stream(), bytes: given.size };
  // Firefox gives a Request no `body`.
  if (given instanceof FormData && request.body) return { body: request.body };
  const whole = new Uint8Array(await request.arrayBuffer());
  return { body: whole.length <= WINDOW_COST ? whole : once(whole), bytes: whole.length };
}

async function* once(bytes: Uint8Array): AsyncGenerator<Uint8Array> {
  yield bytes;
}

function encodeBodyPart(part: unknown): Uint8Array[] {
  if (isBytes(part)) return [part];
  if (typeof part === "string") return [encodeText(part)];
  throw new TypeError("each part of a request's body must be a Uint8Array or a string");
}
