// The config's `crons`. Each is expanded here into sets of bits, so that the enclave needs no parser.
import type { Problem } from "../problem.js";
import type { Value } from "./exports.js";
import { readStrings, refuse } from "./literal.js";

/** As `Cron` in proto/tfaas/manifest.proto. */
export interface Cron {
  text: string;
  minutes: bigint;
  hours: number;
  days: number;
  daysBeforeLast: number;
  months: number;
  weekdays: number;
  takesEitherDay: boolean;
}

interface Field {
  name: string;
  min: number;
  max: number;
  /** From `min` on. */
  names?: string[];
}

const MAX_CRONS = 16;
const MAX_LENGTH = 128;
const FORM = 'Write minute, hour, day, month and weekday, in UTC, as in "30 6 * * mon-fri". See docs/schedules.md.';

const MINUTE: Field = { name: "minute", min: 0, max: 59 };
const HOUR: Field = { name: "hour", min: 0, max: 23 };
const DAY: Field = { name: "day", min: 1, max: 31 };
const MONTH: Field = {
  name: "month",
  min: 1,
  max: 12,
  names: "jan feb mar apr may jun jul aug sep oct nov dec".split(" "),
};
const WEEKDAY: Field = { name: "weekday", min: 0, max: 7, names: "sun mon tue wed thu fri sat".split(" ") };
const MOST_DAYS = [0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

class CronError extends Error {}

export function readCrons(list: Value, what: string): Cron[] {
  const crons = new Map<string, Cron>();
  for (const { text, value } of readStrings(list, what)) {
    try {
      crons.set(text, parseCron(text));
    } catch (error) {
      if (!(error instanceof CronError)) throw error;
      refuse(value, `"${text.slice(0, MAX_LENGTH)}" in ${what} ${error.message}`, FORM);
    }
  }
  if (crons.size > MAX_CRONS) {
    refuse(list, `${what} has ${crons.size} entries; the limit is ${MAX_CRONS}`, 'Join some, as in "0 6,18 * * *".');
  }
  return [...crons.values()];
}

/** A cron that came from Workers would otherwise run a day late, and nobody would know. */
export function cronWarnings(crons: readonly Cron[]): Problem[] {
  return crons
    .filter(({ text }) => /(^|[,-])[1-7]/.test(text.trim().split(/ +/)[4] ?? ""))
    .map(({ text }) => ({
      cause: `"${text}" numbers its weekdays: 1 is Monday here, as in Unix's cron, but Sunday on Cloudflare Workers`,
      nextStep: 'Write names, such as "mon-fri", which mean the same in both.',
    }));
}

function parseCron(text: string): Cron {
  if (text.length > MAX_LENGTH) throw new CronError(`is longer than ${MAX_LENGTH} characters`);
  const fields = text.toLowerCase().split(" ").filter(Boolean);
  if (fields.length !== 5) throw new CronError(`needs five fields, and has ${fields.length}`);
  const [minute = "", hour = "", day = "", month = "", weekday = ""] = fields;
  const minutes = bitsOf(valuesOf(minute, MINUTE));
  const hours = Number(bitsOf(valuesOf(hour, HOUR)));
  const months = valuesOf(month, MONTH);
  const { days, daysBeforeLast, weekdays, takesEitherDay } = parseDays(day, weekday);
  const exists = (each: number) => months.some((number) => each <= (MOST_DAYS[number] ?? 0));
  if (!takesEitherDay && daysBeforeLast.length === 0 && !days.some(exists)) {
    throw new CronError("is never due, as none of its months has such a day");
  }
  return {
    text,
    minutes,
    hours,
    days: Number(bitsOf(days)),
    daysBeforeLast: Number(bitsOf(daysBeforeLast)),
    months: Number(bitsOf(months)),
    weekdays: Number(bitsOf(weekdays.map((number) => number % 7))),
    takesEitherDay,
  };
}

function parseDays(day: string, weekday: string) {
  if (/w(,|$)/.test(day)) throw new CronError('has "W", the nearest weekday, which is not offered');
  const [, name, week] = /^(\d|[a-z]{3})(?:l|#([1-5]))$/.exec(weekday) ?? [];
  if (name !== undefined) {
    if (day !== "*") throw new CronError(`has "${weekday}", so its day must be "*"`);
    const days = week === undefined ? [] : range(7 * Number(week) - 6, Math.min(7 * Number(week), 31));
    const daysBeforeLast = week === undefined ? range(0, 6) : [];
    return { days, daysBeforeLast, weekdays: [numberOf(name, WEEKDAY)], takesEitherDay: false };
  }
  const parts = day.split(",");
  return {
    days: parts.filter((part) => part !== "l").flatMap((part) => valuesOf(part, DAY)),
    daysBeforeLast: parts.includes("l") ? [0] : [],
    weekdays: valuesOf(weekday, WEEKDAY),
    takesEitherDay: !day.startsWith("*") && !weekday.startsWith("*"),
  };
}

function valuesOf(text: string, field: Field): number[] {
  return text.split(",").flatMap((part) => {
    const match = /^(?:\*|([a-z\d]+)(?:-([a-z\d]+))?)(?:\/(\d+))?$/.exec(part);
    if (!match) throw new CronError(`has "${part}" as its ${field.name}, which is no value, range or step`);
    const [, from, to, step] = match;
    const first = from === undefined ? field.min : numberOf(from, field);
    let last = from === undefined || step !== undefined ? field.max - Number(field === WEEKDAY) : first;
    if (to !== undefined) last = field === WEEKDAY && to === "sun" && first > 0 ? 7 : numberOf(to, field);
    if (last < first) throw new CronError(`has the range "${part}", which runs backwards`);
    const stride = Number(step ?? 1);
    if (stride < 1 || stride > field.max)
      throw new CronError(`has a step of ${stride}; its ${field.name} takes 1 to ${field.max}`);
    return range(first, last).filter((value) => (value - first) % stride === 0);
  });
}

function numberOf(word: string, { name, min, max, names }: Field): number {
  if (names?.includes(word)) return min + names.indexOf(word);
  if (/^\d+$/.test(word) && Number(word) >= min && Number(word) <= max) return Number(word);
  const orNames = names ? `, or ${names[0]} to ${names.at(-1)}` : "";
  throw new CronError(`has "${word}" as its ${name}, which must be ${min} to ${max}${orNames}`);
}

function range(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

function bitsOf(values: number[]): bigint {
  return values.reduce((bits, value) => bits | (1n << BigInt(value)), 0n);
}
