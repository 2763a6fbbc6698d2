import { Flaw } from "./flaw.js";

/** When a certificate, a CRL or a signed document may be relied on. Both ends count. */
export interface Period {
  item: string;
  from: Date;
  until: Date;
}

export function checkPeriods(periods: readonly Period[], at: Date): void {
  for (const { item, from, until } of periods) {
    if (at < from) throw new Flaw(`${item} is not valid until ${formatTime(from)}`, "Check this machine's clock.");
    if (at > until) {
      throw new Flaw(
        `${item} expired on ${formatTime(until)}`,
        "This says nothing of the platform's patches: it needs fresh collateral. Check this machine's clock too.",
      );
    }
  }
}

export function formatTime(time: Date): string {
  return time.toISOString().replace(".000Z", "Z");
}

/** ISO 8601 with a time zone, or a day alone, which starts in UTC. `Date` by itself takes 30 February. */
export function parseTime(text: string): Date | undefined {
  const day = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/.exec(text)?.[1];
  if (day === undefined || Number.isNaN(Date.parse(text))) return undefined;
  return new Date(day).toISOString().startsWith(day) ? new Date(text) : undefined;
}
