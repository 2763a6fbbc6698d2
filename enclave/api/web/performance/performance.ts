import { DOMException } from "../dom-exception.js";
import { EventTarget } from "../events/event-target.js";
import { defineInterface, expectArguments, expectInternal, internal, isObject, toDomString } from "../webidl.js";
import { elapsedMs, timeOriginMs } from "./clock.js";
import { type MarkOptions, type PerformanceEntry, PerformanceMark, PerformanceMeasure, toTime } from "./entries.js";

interface MeasureOptions {
  start?: string | number;
  end?: string | number;
  duration?: number;
  detail?: unknown;
}

export class Performance extends EventTarget {
  #entries: PerformanceEntry[] = [];

  constructor(key: unknown = undefined) {
    expectInternal(key);
    super();
  }

  get timeOrigin(): number {
    return timeOriginMs;
  }

  now(): number {
    return elapsedMs();
  }

  toJSON(): object {
    return { timeOrigin: timeOriginMs };
  }

  mark(name: string, options: MarkOptions | null = null): PerformanceMark {
    expectArguments(arguments.length, 1);
    const mark = new PerformanceMark(name, options);
    this.#entries.push(mark);
    return mark;
  }

  measure(name: string, from: string | MeasureOptions | null = null, endMark?: string): PerformanceMeasure {
    expectArguments(arguments.length, 1);
    const options: MeasureOptions = isObject(from) ? from : { start: from === null ? undefined : toDomString(from) };
    if (isObject(from) && [from.start, from.end, from.duration, from.detail].some((value) => value !== undefined)) {
      if (endMark !== undefined) throw new TypeError("Give the end among the options, not after them");
      if ((options.start ?? options.end) === undefined) throw new TypeError("The options need a start or an end");
    }
    const [start, end, duration] = [options.start, options.end ?? endMark, options.duration].map((at) =>
      this.#timeOf(at),
    );
    const givenCount = [start, end, duration].filter((time) => time !== undefined).length;
    if (duration !== undefined && givenCount !== 2) throw new TypeError("A duration needs either a start or an end");
    const endTime = end ?? (start !== undefined && duration !== undefined ? start + duration : elapsedMs());
    const startTime = start ?? (duration === undefined ? 0 : endTime - duration);
    const fields = { name: toDomString(name), entryType: "measure", startTime, duration: endTime - startTime };
    const measure = new PerformanceMeasure(internal, { ...fields, detail: options.detail });
    this.#entries.push(measure);
    return measure;
  }

  getEntries(): PerformanceEntry[] {
    return this.#find(matcher(undefined, undefined));
  }

  getEntriesByType(type: string): PerformanceEntry[] {
    return this.#find(matcher(toDomString(type), undefined));
  }

  getEntriesByName(name: string, type: string | undefined = undefined): PerformanceEntry[] {
    return this.#find(matcher(type, toDomString(name)));
  }

  clearMarks(name: string | undefined = undefined): void {
    this.#clear(matcher("mark", name));
  }

  clearMeasures(name: string | undefined = undefined): void {
    this.#clear(matcher("measure", name));
  }

  #find(matches: Matcher): PerformanceEntry[] {
    return this.#entries.filter(matches).sort((a, b) => a.startTime - b.startTime);
  }

  #clear(matches: Matcher): void {
    this.#entries = this.#entries.filter((entry) => !matches(entry));
  }

  #timeOf(at: string | number | undefined): number | undefined {
    if (at === undefined) return undefined;
    if (typeof at === "number") return toTime(at);
    const mark = this.#entries.findLast(matcher("mark", at));
    if (!mark) throw new DOMException(`There is no mark named "${at}"`, "SyntaxError");
    return mark.startTime;
  }
}
defineInterface(Performance);

export const performance = new Performance(internal);

type Matcher = (entry: PerformanceEntry) => boolean;

function matcher(type: string | undefined, name: string | undefined): Matcher {
  return (entry) =>
    (type === undefined || entry.entryType === type) && (name === undefined || entry.name === toDomString(name));
}
