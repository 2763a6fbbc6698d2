// `ctx.call`. enclave/channel/hop.cc checks it, and starts the other function.
import type { Call } from "../core/call.js";
import { Exchange } from "../core/exchange.js";
import { decodeInput, encodeOutput } from "../core/json.js";
import { type Data, EffectKind, EventKind } from "../core/protocol.js";
import { closeOutgoing, isOutgoingFull, openOutgoing, outgoingRoom } from "./outgoing.js";
import { splitValues } from "./values.js";

const target = /^(?:[0-9a-f]{32}\/)?[a-z0-9-]{1,63}(?:@sha256:[0-9a-f]{64})?$/;
const overdue = {
  kind: EventKind.Abort,
  number: 1,
  text: "TIMEOUT\n",
  reply: "The call that made this one ran out of time.",
};

export async function callFunction(call: Call, name: unknown, input: unknown, options?: unknown): Promise<unknown> {
  if (typeof name !== "string" || !target.test(name)) {
    throw new TypeError("ctx.call takes a function's name or id, as `calls` in the config has it");
  }
  if (typeof input === "object" && input !== null && Symbol.asyncIterator in input) {
    throw new TypeError("ctx.call takes JSON or bytes, and not a stream. Collect its values first");
  }
  const { receiptSalt = "" } = Object(options) as { receiptSalt?: unknown };
  if (typeof receiptSalt !== "string" || !/^([0-9a-f]{64})?$/.test(receiptSalt)) {
    throw new TypeError("ctx.call's receiptSalt must be 32 random bytes, as 64 lower-case hex digits");
  }
  const data = input === undefined ? "" : encodeOutput(input, "ctx.call's input");
  while (isOutgoingFull()) await outgoingRoom();
  const hop = new Hop(openOutgoing());
  natives.emit(EffectKind.Invoke, hop.id, call.id, `${name}\n${receiptSalt}`, data);
  const { kind, number, text, reply } = await hop.outcome.promise;
  if (kind === EventKind.Abort) throw failureOf(name, text, reply as string, number === 1);
  return text === "values" ? splitValues(reply as Uint8Array) : decodeInput(reply);
}

class Hop extends Exchange {
  readonly outcome = Promise.withResolvers<{ kind: EventKind; number: number; text: string; reply: Data }>();

  override onEvent(kind: EventKind, number: number, text: string, reply: Data): void {
    closeOutgoing(this.id);
    // The scheduler ends any exchange that outlives timeoutMs, and gives no code for that.
    const isOverdue = kind === EventKind.Abort && !text.includes("\n");
    this.outcome.resolve(isOverdue ? overdue : { kind, number, text, reply });
  }
}

// As a client's TfaasError. A rejection was written for every caller, so it passes up the chain unless it is caught.
function failureOf(name: string, lines: string, message: string, mayHaveRun: boolean): Error {
  const [code, requestId] = lines.split("\n");
  const isRejected = code === "REJECTED";
  const error = new Error(isRejected ? message : `ctx.call("${name}") failed with ${String(code)}: ${message}`);
  return Object.assign(error, { name: "TfaasError", code, requestId, mayHaveRun, expose: isRejected });
}
