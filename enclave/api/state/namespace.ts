// A Workers KV namespace. The value of its key "k" is at "NAME/k" in `ctx.kv`, and its expiration and metadata, if it
// has any, at "NAME#k". So a list reads no values.
import { now } from "../core/call.js";
import { currentScope } from "../core/scope.js";
import { toBytes } from "../web/http/convert.js";
import { Response } from "../web/http/response.js";
import { ReadableStream } from "../web/streams.js";
import { decodeUtf8, encodeUtf8 } from "../web/utf8.js";
import { type Kv, openKv } from "./kv.js";

interface About {
  /** In seconds since 1970. */
  expiration?: number;
  metadata?: unknown;
}

const maxMetadataBytes = 1024;
const types = ["text", "json", "arrayBuffer", "stream"];

const kv = (): Kv => openKv(currentScope()?.call);

export class KvNamespace {
  readonly #valuePrefix: string;
  readonly #aboutPrefix: string;

  constructor(name: string) {
    this.#valuePrefix = `${name}/`;
    this.#aboutPrefix = `${name}#`;
  }

  async get(key: unknown, options?: unknown): Promise<unknown> {
    if (Array.isArray(key)) return mapOf(key, (each) => this.get(each, options));
    const type = typeIn(options);
    return convert(await kv().get(this.#valuePrefix + nameOf(key)), type);
  }

  async getWithMetadata(key: unknown, options?: unknown): Promise<unknown> {
    if (Array.isArray(key)) return mapOf(key, (each) => this.getWithMetadata(each, options));
    const [name, type] = [nameOf(key), typeIn(options)];
    const [value, about] = await kv().transaction((tx) =>
      Promise.all([tx.get(this.#valuePrefix + name), tx.get(this.#aboutPrefix + name)]),
    );
    const metadata = value === undefined ? null : ((about as About | undefined)?.metadata ?? null);
    return { value: convert(value, type), metadata, cacheStatus: null };
  }

  async put(key: unknown, value: unknown, options?: unknown): Promise<void> {
    const name = nameOf(key);
    const { expiration, expirationTtl, metadata } = Object(options) as Record<string, unknown>;
    const expiresAtMs = expiryOf(expiration, expirationTtl);
    const about: About = {
      ...(expiresAtMs !== undefined && { expiration: Math.floor(expiresAtMs / 1000) }),
      ...(metadata !== undefined && metadata !== null && { metadata: expectMetadata(metadata) }),
    };
    const body = typeof value === "string" ? value.toWellFormed() : (toBytes(value) ?? (await readOther(value)));
    const expiry = expiresAtMs === undefined ? {} : { ttlMs: Math.max(1, expiresAtMs - now()) };
    await kv().transaction((tx) =>
      Promise.all([
        tx.set(this.#valuePrefix + name, body, expiry),
        Object.keys(about).length > 0
          ? tx.set(this.#aboutPrefix + name, about, expiry)
          : tx.delete(this.#aboutPrefix + name),
      ]),
    );
  }

  async delete(key: unknown): Promise<void> {
    const name = nameOf(key);
    await kv().transaction((tx) =>
      Promise.all([tx.delete(this.#valuePrefix + name), tx.delete(this.#aboutPrefix + name)]),
    );
  }

  async list(options?: unknown): Promise<unknown> {
    const { prefix, limit, cursor } = Object(options) as { prefix?: string; limit?: number; cursor?: string };
    const state = kv();
    const page = await state.list({
      prefix: this.#valuePrefix + (prefix ?? ""),
      limit: limit ? Math.trunc(limit) : undefined,
      cursor: cursor && openCursor(cursor),
    });
    const keys = await Promise.all(
      page.keys.map(async (key) => {
        const name = key.slice(this.#valuePrefix.length);
        return { name, ...((await state.get(this.#aboutPrefix + name)) as About | undefined) };
      }),
    );
    const rest = page.cursor === undefined ? undefined : { cursor: toCursor(page.cursor) };
    return { keys, list_complete: !rest, ...rest, cacheStatus: null };
  }
}

function nameOf(key: unknown): string {
  const name = String(key).toWellFormed();
  if (name === "") throw new TypeError("Key name cannot be empty.");
  return name;
}

async function mapOf(keys: unknown[], read: (key: string) => Promise<unknown>): Promise<Map<string, unknown>> {
  return new Map(await Promise.all(keys.map(nameOf).map(async (key) => [key, await read(key)] as const)));
}

function typeIn(options: unknown): string {
  const type = typeof options === "string" ? options : ((Object(options) as { type?: string }).type ?? "text");
  if (types.includes(type)) return type;
  throw new TypeError('Unknown response type. Possible types are "text", "arrayBuffer", "json", and "stream".');
}

// Whatever else `ctx.kv` or the owner has put there reads as its JSON.
function convert(value: unknown, type: string): unknown {
  if (value === undefined) return null;
  const body = typeof value === "string" || value instanceof Uint8Array ? value : JSON.stringify(value);
  if (type === "stream") return new Response(body).body;
  if (type === "arrayBuffer") return (typeof body === "string" ? encodeUtf8(body) : body).buffer;
  const text = typeof body === "string" ? body : decodeUtf8(body);
  return type === "json" ? JSON.parse(text) : text;
}

async function readOther(value: unknown): Promise<Uint8Array | string> {
  if (value instanceof ReadableStream) return new Uint8Array(await new Response(value).arrayBuffer());
  if (typeof value === "number" || typeof value === "boolean" || typeof value === "bigint") return String(value);
  throw new TypeError("KV put() accepts only strings, ArrayBuffers, ArrayBufferViews, and ReadableStreams as values.");
}

function expiryOf(expiration: unknown, ttl: unknown): number | undefined {
  const given = ttl ?? expiration;
  if (given === undefined || given === null) return undefined;
  const atMs = Number(given) * 1000 + (given === ttl ? now() : 0);
  if (atMs > now() && Number.isFinite(atMs)) return atMs;
  throw new RangeError(
    given === ttl
      ? "expirationTtl must be a positive number of seconds."
      : "expiration must be a time in the future, in seconds since 1970.",
  );
}

function expectMetadata(metadata: unknown): unknown {
  if (encodeUtf8(JSON.stringify(metadata)).length <= maxMetadataBytes) return metadata;
  throw new RangeError("Metadata is at most 1,024 bytes of JSON. Put the rest in the value.");
}

// Apps put cursors in URLs as they are.
function toCursor(key: string): string {
  return Array.from(encodeUtf8(key), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function openCursor(cursor: string): string {
  if (!/^([0-9a-f]{2})+$/.test(cursor)) throw new TypeError("The cursor is not one that list() gave.");
  return decodeUtf8(Uint8Array.from(cursor.match(/../g) ?? [], (hex) => parseInt(hex, 16)));
}
