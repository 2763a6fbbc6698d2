import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import type { Failure } from "../generated/tfaas/channel_pb.js";
import { unlessAborted, withTimeout } from "./channel/cancellation.js";
import type { Link } from "./channel/link.js";
import type { TfaasError } from "./errors.js";
import { decodeText, toHex } from "./protocol/bytes.js";
import { errorOf, expectReply } from "./protocol/replies.js";

const BUNDLE_FRAME = /^\s+at (async )?(?:(.+) \()?tfaas:bundle:(\d+):(\d+)\)?$/;
// The formatter puts an error's own properties, or a comma, after its last frame.
const LOGGED_FRAME = /\n( +)(at .*?:\d+:\d+\)?)(?=( \{|,)?$)/gm;
const MAX_CACHED_MAPS = 16;
const FETCH_TIMEOUT_MS = 10_000;

/** Turns positions in a bundle into positions in its source, with maps that the enclave keeps for the owner. */
export class SourceMaps {
  readonly #link: Pick<Link, "send">;
  readonly #byHash = new Map<string, Promise<TraceMap>>();

  constructor(link: Pick<Link, "send">) {
    this.#link = link;
  }

  /** The error for a failed call to the owner's function `name`, with the function's frames. */
  async errorWithStack(name: string, failure: Failure, signal: AbortSignal | undefined): Promise<TfaasError> {
    const map = await this.find(name, failure.hash, signal);
    const message = [failure.message, ...mapFrames(failure.stack, map)].join("\n");
    return errorOf({ ...failure, message });
  }

  /** Nothing if the map cannot be had: the function's own words still matter more than that. */
  find(name: string, hash: Uint8Array, signal: AbortSignal | undefined): Promise<TraceMap | undefined> {
    return unlessAborted(this.#mapFor(name, hash), signal).catch(() => undefined);
  }

  #mapFor(name: string, hash: Uint8Array): Promise<TraceMap> {
    const key = toHex(hash);
    const map = this.#byHash.get(key) ?? this.#fetch(name, hash);
    // A Map keeps the order of insertion, so its first key is the least recently used.
    this.#byHash.delete(key);
    this.#byHash.set(key, map);
    const [oldest = key] = this.#byHash.keys();
    if (this.#byHash.size > MAX_CACHED_MAPS) this.#byHash.delete(oldest);
    map.catch(() => this.#byHash.delete(key));
    return map;
  }

  async #fetch(name: string, hash: Uint8Array): Promise<TraceMap> {
    const request = { message: { case: "getSourceMap", value: { name, hash } }, readOnly: true } as const;
    const reply = await withTimeout(FETCH_TIMEOUT_MS, undefined, (signal) => this.#link.send(request, signal));
    expectReply(reply, "done");
    return new TraceMap(decodeText(reply.payload));
  }
}

/** The frames of a V8 stack that lie in the provider's code: not the runtime's, nor webpack's. */
export function mapFrames(stack: string, map: TraceMap | undefined): string[] {
  return stack.split("\n").flatMap((frame) => {
    const [, async = "", callee, line, column] = BUNDLE_FRAME.exec(frame) ?? [];
    if (line === undefined) return [];
    if (map === undefined) return [frame];
    const place = placeIn(map, Number(line), Number(column));
    if (place === undefined) return [];
    const isOwnName = callee !== undefined && !/__webpack|\//i.test(callee);
    return [`    at ${async}${isOwnName ? `${callee} (${place})` : place}`];
  });
}

/** Maps the stacks within any text: those of logged errors, however nested, and those that a logger has put in JSON. */
export function mapPositions(text: string, map: TraceMap): string {
  return text
    .replace(LOGGED_FRAME, (whole, indent: string, frame: string) => {
      if (!/tfaas:(bundle|runtime)/.test(frame)) return whole;
      const [mapped] = mapFrames(` ${frame}`, map);
      return mapped === undefined ? "" : `\n${indent}${mapped.trimStart()}`;
    })
    .replace(/tfaas:bundle:(\d+):(\d+)/g, (whole, line, column) => placeIn(map, Number(line), Number(column)) ?? whole);
}

function placeIn(map: TraceMap, line: number, column: number): string | undefined {
  if (line < 1) return undefined;
  // V8 counts columns from 1, and source maps from 0.
  const origin = originalPositionFor(map, { line, column: Math.max(0, column - 1) });
  if (origin.source === null || /^webpack[/:]/.test(origin.source)) return undefined;
  return `${origin.source}:${origin.line}:${origin.column + 1}`;
}
