// A run of the `scheduled` handler, as Workers has it.
import type { Call } from "../core/call.js";
import { Context } from "../core/context.js";
import type { Exported } from "../core/handler.js";
import { Refusal, RefusalCode } from "../core/refusal.js";

/** It ends once all that it gave to `waitUntil` has, and fails if any of that did. */
export async function runScheduled(exports: unknown, input: unknown, env: object, call: Call): Promise<void> {
  const app = findScheduled(exports);
  if (!app) throw new Refusal(RefusalCode.BadInput, "This function has no `scheduled` handler. Export one.");
  const { cron, scheduledTime } = Object(input) as Record<string, unknown>;
  // No run is ever tried again, so noRetry has nothing to do.
  const controller = { type: "scheduled", cron, scheduledTime, noRetry: () => undefined };

  const failures: unknown[] = [];
  const waits: Promise<unknown>[] = [];
  const waitUntil = (work: unknown) => {
    if (call.isOver) throw new TypeError("ctx.waitUntil was called after its call had ended");
    waits.push(Promise.resolve(work).catch((error: unknown) => failures.push(error)));
  };
  const context = Object.assign(new Context(call), { waitUntil });
  waitUntil((async () => await app.scheduled(controller, env, context))());
  for (const wait of waits) await wait;
  if (failures.length > 0) call.fail(failures[0]);
  else call.end("null");
}

export function findScheduled(exports: unknown): { scheduled: Exported } | undefined {
  const holders = [(Object(exports) as { default?: unknown }).default, exports];
  return holders.find((holder): holder is { scheduled: Exported } => {
    return typeof (Object(holder) as { scheduled?: unknown }).scheduled === "function";
  });
}

export function refuseCall(): never {
  throw new Refusal(RefusalCode.BadInput, "This function only runs on a schedule. Use `tfaas invoke --scheduled`.");
}
