// Requests of the function's state, as effects and events. enclave/state/effects.cc is the other side.
import type { Call } from "../core/call.js";
import { Exchange, exchanges } from "../core/exchange.js";
import { type Data, EffectKind, EventKind } from "../core/protocol.js";
import { Refusal, RefusalCode, refuseIfUncaught } from "../core/refusal.js";
import type { Scope } from "../core/scope.js";
import { nextOutgoingId } from "../serve/outgoing.js";

const { emit } = natives;
// Taken now, as a function's code may replace what is on the globals.
const { parse } = JSON;

/** A request is one Get or one List, or else a commit of any other parts. */
export enum Verb {
  Get = "g",
  /** number: the limit; key: the prefix; data: the cursor. */
  List = "l",
  /** The commit needs this lease to be held still. number: its token. */
  Fence = "f",
  /** It needs this key to be as it was. number: its version. */
  SeenKey = "k",
  /** It needs this page to be as it was. As for List, with the page's digest before the cursor. */
  SeenPage = "r",
  /** number: what the conflict of the transaction's last run gave. */
  Ticket = "t",
  /** number: for how many milliseconds the transaction's next run would need others to hold back. */
  Hold = "h",
  /** number: the time to live, 0 for ever, or -1 to leave it; data: the value. */
  Set = "s",
  Delete = "d",
  /** number: the amount. */
  Increment = "i",
  /** number: the time to live. */
  Acquire = "a",
  /** number: the token. */
  Release = "u",
}

/** Its key is UTF-8, with one character for each byte. */
export type Part = readonly [verb: Verb, number: number, key: string, data?: Data];

/** As Answer::Kind in enclave/state/request.h. */
export enum AnswerKind {
  Nothing = "0",
  Value = "1",
  Page = "2",
  Number = "3",
  Conflict = "4",
  LeaseLost = "5",
}

export interface Answer {
  kind: AnswerKind;
  number: number;
  data: Data;
  /** Of a page. */
  digest: string;
}

export interface Page {
  keys: string[];
  cursor?: string;
}

export function ask(call: Call | undefined, parts: readonly Part[]): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const { id } = new Asking(resolve, reject);
    for (const [verb, number, key, data = ""] of parts) {
      emit(EffectKind.State, id, call?.id ?? 0, `${verb}${number} ${key}`, data);
    }
  });
}

/** The writes happen only while all of the leases are held. */
export async function commit(call: Call | undefined, leases: Scope["leases"], parts: Part[]): Promise<Answer> {
  if (leases) for (const [name, token] of leases) parts.push([Verb.Fence, token, name]);
  const answer = await ask(call, parts);
  if (answer.kind !== AnswerKind.LeaseLost) return answer;
  throw stateError("LEASE_LOST", "The lease has ended, so this write had no effect. Ask for a longer ttlMs.");
}

export const decode = (data: Data): unknown => (typeof data === "string" ? parse(data) : data);

export const valueOf = ({ kind, data }: Answer): unknown => (kind === AnswerKind.Value ? decode(data) : undefined);

class Asking extends Exchange {
  constructor(
    readonly resolve: (answer: Answer) => void,
    readonly reject: (error: Error) => void,
  ) {
    super(nextOutgoingId());
  }

  override onEvent(kind: EventKind, number: number, text: string, data: Data): void {
    exchanges.delete(this.id);
    if (kind === EventKind.Abort) this.reject(stateError(text, data as string, number === 1));
    else this.resolve({ kind: text.charAt(0) as AnswerKind, number, data, digest: text.slice(1) });
  }
}

// What a caller is told if the handler does not catch it. OVERLOADED would say that the call is safe to repeat.
const refusalCodes = new Map([
  ["INTEGRITY", RefusalCode.Integrity],
  ["TOO_LARGE", RefusalCode.TooLarge],
  ["UNAVAILABLE", RefusalCode.Unavailable],
  ["OVERLOADED", RefusalCode.Unavailable],
  ["LEASE_LOST", RefusalCode.Unavailable],
]);

/** As a client's TfaasError. */
export function stateError(code: string, message: string, mayHaveRun = false): Error {
  const error = Object.assign(new Error(message), { name: "TfaasError", code, mayHaveRun });
  const refusalCode = refusalCodes.get(code);
  if (refusalCode !== undefined) refuseIfUncaught(error, new Refusal(refusalCode, message, true));
  return error;
}
