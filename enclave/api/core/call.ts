import { describeThrown } from "./describe-thrown.js";
import { type Data, EffectKind } from "./protocol.js";

const { emit } = natives;
// Taken now, as a function's code may replace what is on the globals.
const { stringify } = JSON;
export const { now } = Date;

const callsInFlight = new Map<number, Call>();

/** One call, from its input to its one result. */
export class Call {
  readonly startedAtMs = now();

  constructor(
    readonly id: number,
    readonly requestId: string,
  ) {
    callsInFlight.set(id, this);
  }

  static find(id: number): Call | undefined {
    return callsInFlight.get(id);
  }

  succeed(output: unknown): void {
    let data: Data;
    try {
      // JSON has no `undefined`; as in an array, it becomes null.
      data = output instanceof Uint8Array ? output : ((stringify(output) as string | undefined) ?? "null");
    } catch (error) {
      if (error instanceof TypeError) error.message = `the handler's output is not JSON: ${error.message}`;
      this.fail(error);
      return;
    }
    if (this.forget()) emit(EffectKind.Return, this.id, 0, "", data);
  }

  fail(thrown: unknown): void {
    if (!this.forget()) return;
    const { message, stack } = describeThrown(thrown);
    emit(EffectKind.Throw, this.id, 0, message, stack);
  }

  refuseInput(reason: string): void {
    if (this.forget()) emit(EffectKind.RefuseInput, this.id, 0, reason);
  }

  /** False if it has had its result already. */
  forget(): boolean {
    return callsInFlight.delete(this.id);
  }
}
