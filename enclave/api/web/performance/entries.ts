import { structuredClone } from "../structured-clone.js";
import { defineInterface, expectArguments, expectInternal, internal, toDictionary, toDomString } from "../webidl.js";
import { elapsedMs } from "./clock.js";

interface Fields {
  name: string;
  entryType: string;
  startTime: number;
  duration: number;
  detail: unknown;
}

export interface MarkOptions {
  startTime?: number;
  detail?: unknown;
}

let detailOf: (entry: PerformanceEntry) => unknown;

export class PerformanceEntry {
  readonly #fields: Fields;

  static {
    detailOf = (entry) => entry.#fields.detail;
  }

  constructor(key: unknown, fields: Fields) {
    expectInternal(key);
    this.#fields = { ...fields, detail: fields.detail === undefined ? null : structuredClone(fields.detail) };
  }

  get name(): string {
    return this.#fields.name;
  }

  get entryType(): string {
    return this.#fields.entryType;
  }

  get startTime(): number {
    return this.#fields.startTime;
  }

  get duration(): number {
    return this.#fields.duration;
  }

  toJSON(): Fields {
    return { ...this.#fields };
  }
}
defineInterface(PerformanceEntry);

export class PerformanceMark extends PerformanceEntry {
  constructor(name: string, options: MarkOptions | null = null) {
    expectArguments(arguments.length, 1);
    const { detail, startTime = elapsedMs() } = toDictionary(options);
    super(internal, { name: toDomString(name), entryType: "mark", startTime: toTime(startTime), duration: 0, detail });
  }

  get detail(): unknown {
    return detailOf(this);
  }
}
defineInterface(PerformanceMark);

export class PerformanceMeasure extends PerformanceEntry {
  get detail(): unknown {
    return detailOf(this);
  }
}
defineInterface(PerformanceMeasure);

export function toTime(value: number): number {
  if (!Number.isFinite(+value) || value < 0) throw new TypeError("A time must be 0 or more milliseconds");
  return +value;
}
