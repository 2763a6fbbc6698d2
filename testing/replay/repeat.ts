// Runs the code that was recorded, on exactly the events that it had.
import type { RecordedCall, SandboxEvent } from "../../generated/tfaas/replay_pb.js";
import { equalBytes } from "../../sdk/protocol/bytes.js";
import type { Request, Run } from "./run.js";

export interface Step {
  event: SandboxEvent;
  /** When the next timer was due, as the event came. */
  alarmMs: number | undefined;
}

/** What a record leaves out, and its code gives back. */
export interface Trace {
  steps: Step[];
  requests: Request[];
}

export interface Repetition extends Trace {
  hasSameOutput: boolean;
  hasSameRequests: boolean;
  /** False if it was stopped in the middle of its work, and this time was not. */
  hasSameEnd: boolean;
}

export async function repeat(run: Run, call: RecordedCall): Promise<Repetition> {
  const steps: Step[] = [];
  const deliver = (event: SandboxEvent) => {
    steps.push({ event, alarmMs: run.alarmMs });
    return run.deliver(event);
  };
  for (const event of call.isCutShort ? call.events.slice(0, -1) : call.events) await deliver(event);
  const hasSameOutput = !run.breach && equalBytes(run.digests.output, call.outputSha256);
  const hasSameRequests = equalBytes(run.digests.requests, call.requestsSha256);
  const requests = [...run.requests.values()];

  const wasStopped = call.isCutShort && !run.hasResult;
  if (wasStopped && call.errorCode.endsWith("_LIMIT")) await deliver(call.events.at(-1)!);
  const hasSameEnd = !wasStopped || run.breach?.code === call.errorCode;
  return { steps, requests, hasSameOutput, hasSameRequests, hasSameEnd };
}
