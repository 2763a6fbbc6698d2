// Runs new code on a recorded call. It gets the recorded events in their order, each once it has asked for it, and its
// own timers fire in between. So code that asks for the same things sees the same races, and the same clock.
import { SandboxEvent_Kind as EventKind, type SandboxEvent } from "../../generated/tfaas/replay_pb.js";
import type { Step, Trace } from "./repeat.js";
import { RequestPairs } from "./requests.js";
import type { Run } from "./run.js";

const MAX_OWN_WAKES = 50_000;
// Code that polls with setImmediate must see the clock move.
const WAKES_PER_MS = 100;

interface Offer extends Step {
  index: number;
  delayMs: number;
}

export class Trial {
  readonly #run: Run;
  readonly #pending: Step[];
  readonly #pairs: RequestPairs;
  #wakeCount = 0;
  #stillWakeCount = 0;

  constructor(run: Run, { steps, requests }: Trace) {
    this.#run = run;
    this.#pending = [...steps];
    this.#pairs = new RequestPairs(requests);
  }

  /** Runs until it ends, or would time out. Describes the first thing that it asks for and the record lacks. */
  async untilStuck(timeoutMs: number): Promise<string | undefined> {
    const run = this.#run;
    await run.deliver(this.#pending.shift()!.event);
    const deadlineMs = run.nowMs + timeoutMs;
    for (;;) {
      const unanswerable = this.#pairs.pair(run.requests);
      if (unanswerable !== undefined || run.isOver) return unanswerable;
      if (this.#wakeCount > MAX_OWN_WAKES) return "its timers go on firing, long after those of the recorded code";
      if (!(await this.#step(deadlineMs))) return undefined;
    }
  }

  finalDifference(): string | undefined {
    return this.#pairs.finalDifference();
  }

  async #step(deadlineMs: number): Promise<boolean> {
    const run = this.#run;
    const offer = this.#nextOffer();
    const [writer] = run.writing;
    if (offer) {
      const atMs = Math.max(run.nowMs, Number(offer.event.nowMs) + offer.delayMs);
      const wakeMs = this.#wakeMs();
      // A timer that was due in the recorded call too has lost this race already.
      const isOwnTimer = (run.alarmMs ?? Infinity) < (offer.alarmMs ?? Infinity) + offer.delayMs;
      if (isOwnTimer && wakeMs <= atMs) return this.#wake(wakeMs);
      this.#pending.splice(offer.index, 1);
      await run.deliver({ ...offer.event, nowMs: BigInt(atMs) });
    } else if (writer !== undefined) {
      await run.deliver({ kind: EventKind.ROOM, id: writer, dataIsText: true, nowMs: BigInt(run.nowMs) });
    } else {
      return this.#wakeMs() < deadlineMs && this.#wake(this.#wakeMs());
    }
    return true;
  }

  /** The first recorded event that the new code is ready for, under its own id. */
  #nextOffer(): Offer | undefined {
    const heldUp = new Set<bigint>();
    for (let index = 0; index < this.#pending.length; index++) {
      const step = this.#pending[index]!;
      const { event } = step;
      if (event.kind === EventKind.WAKE) {
        if ((this.#run.alarmMs ?? Infinity) <= Number(event.nowMs)) return { ...step, index, delayMs: 0 };
        // It was for a timer that the new code does not have.
        this.#pending.splice(index--, 1);
        continue;
      }
      const isOfCall = event.id % 2n === 1n;
      const own = isOfCall ? { id: event.id, delayMs: 0 } : this.#pairs.find(event.id);
      const isInTurn = event.kind !== EventKind.ABORT || isOfCall || !heldUp.has(event.id);
      if (own && isInTurn && this.#hasAskedFor(event, own.id))
        return { ...step, event: { ...event, id: own.id }, index, delayMs: own.delayMs };
      if (event.kind !== EventKind.ROOM) heldUp.add(event.id);
    }
    return undefined;
  }

  #hasAskedFor({ kind }: SandboxEvent, id: bigint): boolean {
    if (kind === EventKind.INPUT) return this.#run.reading.has(id);
    return kind !== EventKind.ROOM || this.#run.writing.has(id);
  }

  #wakeMs(): number {
    const { alarmMs = Infinity, nowMs } = this.#run;
    return Math.max(alarmMs, nowMs + (this.#stillWakeCount >= WAKES_PER_MS ? 1 : 0));
  }

  async #wake(atMs: number): Promise<true> {
    this.#wakeCount++;
    this.#stillWakeCount = atMs === this.#run.nowMs ? this.#stillWakeCount + 1 : 0;
    await this.#run.deliver({ kind: EventKind.WAKE, dataIsText: true, nowMs: BigInt(atMs) });
    return true;
  }
}
