import { TfaasError } from "../errors.js";
import type { CallOptions } from "../remote-function.js";
import type { Caller } from "./caller.js";
import { callForOutput } from "./values.js";

/**
 * What a run by hand tells the `scheduled` handler.
 *
 * @example
 * await client.scheduled("report", { cron: "0 6 * * mon", scheduledTime: new Date("2030-01-07T06:00Z") });
 */
export interface ScheduledOptions extends CallOptions {
  /** Default: the first of its `crons`. */
  cron?: string | undefined;
  /** Default: now. */
  scheduledTime?: Date | number | undefined;
}

export async function callScheduled(
  caller: Caller,
  readCrons: () => Promise<string[]>,
  options: ScheduledOptions,
): Promise<void> {
  const scheduledTime = Number(options.scheduledTime ?? Date.now());
  if (!Number.isFinite(scheduledTime)) {
    throw new TfaasError("BAD_INPUT", "scheduledTime is not a time. Pass a Date, or milliseconds since 1970.");
  }
  const cron = options.cron ?? (await readCrons())[0] ?? "";
  await callForOutput(caller, { cron, scheduledTime }, options, { isScheduled: true });
}
