import { fromBinary } from "@bufbuild/protobuf";
import { LogEntrySchema, LogPageSchema, type LogPage } from "../generated/tfaas/logs_pb.js";
import { pause, withTimeout } from "./channel/cancellation.js";
import type { Link } from "./channel/link.js";
import { TransportError } from "./channel/transport-error.js";
import { TfaasError } from "./errors.js";
import type { LogEntry, LogOptions } from "./log-entry.js";
import { fromHex, toHex } from "./protocol/bytes.js";
import { formatHash } from "./protocol/names.js";
import { errorOf, expectReply } from "./protocol/replies.js";
import { isoTime } from "./protocol/times.js";
import { mapFrames, mapPositions, type SourceMaps } from "./source-maps.js";

// In the order of LogLevel.
const LEVELS = ["debug", "log", "info", "warn", "error"] as const;
const CURSOR = /^((?:[0-9a-f]{2})+)-(\d{1,18})$/;
// Less than the enclave lets a connection idle.
const LONGEST_WAIT_MS = 30_000;
const RETRY_MS = 500;
// Each read makes the host store what is new, so a busy function's follower lets some gather.
const GATHER_MS = 25;
// An entry may start with U+FEFF.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

interface Place {
  series: Uint8Array;
  position: bigint;
}

/** Reads one function's log, a page at a time. */
export class LogReader {
  readonly #link: Link;
  readonly #sourceMaps: SourceMaps;
  readonly #name: string;

  constructor(link: Link, sourceMaps: SourceMaps, name: string) {
    this.#link = link;
    this.#sourceMaps = sourceMaps;
    this.#name = name;
  }

  async *read({ follow = false, signal, after }: LogOptions): AsyncGenerator<LogEntry, void> {
    let place = parseCursor(after);
    // Fixed by the first page, or a function that goes on logging would keep the read from ending.
    let stop: bigint | undefined;
    for (;;) {
      const page = follow ? await this.#awaitPage(place, signal) : await this.#fetchPage(place, false, signal);
      if (!page) return;
      for (const entry of await this.#entriesOf(page, place, signal)) {
        if (follow && signal?.aborted) return;
        yield entry;
      }
      place = { series: page.series, position: page.end };
      stop ??= page.lastEnd;
      const isEmpty = page.begin === page.end;
      if (!follow && (isEmpty || page.end >= stop)) return;
      if (!isEmpty && page.end === page.lastEnd) await pause(GATHER_MS, signal);
    }
  }

  async #fetchPage(place: Place, waits: boolean, signal: AbortSignal | undefined): Promise<LogPage> {
    const message = { case: "readLogs", value: { name: this.#name, ...place, waits } } as const;
    const answer = await this.#link.send({ message, readOnly: true }, signal);
    const { reply } = answer.frame;
    if (reply.case === "failure") {
      const { code, message: text } = errorOf(reply.value);
      // The store takes no writes during an upgrade.
      if (waits && (code === "UNAVAILABLE" || code === "OVERLOADED")) throw new TransportError("dropped", text);
    }
    expectReply(answer, "done");
    return fromBinary(LogPageSchema, answer.payload);
  }

  /** Outlasts a host that is away. Gives nothing once `signal` has aborted. */
  async #awaitPage(place: Place, signal: AbortSignal | undefined): Promise<LogPage | undefined> {
    while (!signal?.aborted) {
      try {
        return await withTimeout(LONGEST_WAIT_MS, signal, (limited) => this.#fetchPage(place, true, limited));
      } catch (error) {
        const hasWaited = error instanceof TfaasError && error.code === "TIMEOUT";
        if (error instanceof TransportError) await pause(RETRY_MS, signal);
        else if (!hasWaited && !signal?.aborted) throw error;
      }
    }
    return undefined;
  }

  async #entriesOf(page: LogPage, asked: Place, signal: AbortSignal | undefined): Promise<LogEntry[]> {
    const series = toHex(page.series);
    const cursorAt = (position: bigint) => `${series}-${position}`;
    const entries: LogEntry[] = [];
    const maps = new Map<string, ReturnType<SourceMaps["find"]>>();
    for (const [index, bytes] of page.entries.entries()) {
      const stored = fromBinary(LogEntrySchema, bytes);
      const [message, stack] = [decoder.decode(stored.message), decoder.decode(stored.stack)];
      const hash = stored.hash.length > 0 ? formatHash(stored.hash) : "";
      if (!maps.has(hash) && (message + stack).includes("tfaas:bundle:")) {
        maps.set(hash, this.#sourceMaps.find(this.#name, stored.hash, signal));
      }
      const map = await maps.get(hash);
      const frames = mapFrames(stack, map).join("\n");
      entries.push({
        time: isoTime(stored.timeMs),
        level: LEVELS[stored.level],
        ...(stored.requestId && { requestId: stored.requestId }),
        ...(stored.code && { code: stored.code as NonNullable<LogEntry["code"]> }),
        message: map ? mapPositions(message, map) : message,
        ...(frames && { stack: frames }),
        hash,
        cursor: cursorAt(page.begin + BigInt(index + 1)),
      });
    }
    const time = entries[0]?.time ?? new Date().toISOString();
    const skipped = page.begin - (toHex(asked.series) === series ? asked.position : 0n);
    if (skipped > 0) {
      const message = `${skipped} older entries were dropped, to make room for newer ones.`;
      entries.unshift({ time, level: "warn", code: "DROPPED", message, hash: "", cursor: cursorAt(page.begin) });
    }
    const lost = page.end - page.begin - BigInt(page.entries.length);
    if (lost > 0) {
      const message = `${lost} entries were changed or lost in the host's store. Tell the operator.`;
      entries.push({ time, level: "error", code: "INTEGRITY", message, hash: "", cursor: cursorAt(page.end) });
    }
    return entries;
  }
}

function parseCursor(after: LogOptions["after"]): Place {
  if (after === undefined) return { series: new Uint8Array(), position: 0n };
  const cursor: unknown = typeof after === "string" ? after : (Object(after) as Partial<LogEntry>).cursor;
  const [, series, position] = CURSOR.exec(String(cursor)) ?? [];
  if (series !== undefined && position !== undefined) return { series: fromHex(series), position: BigInt(position) };
  throw new TfaasError("BAD_INPUT", "after is not a place in a log. Give an entry that logs() gave, or its cursor.");
}
