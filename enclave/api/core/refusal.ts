/** The values of ErrorCode in proto/tfaas/channel.proto. */
export enum RefusalCode {
  Unavailable = 0,
  BadInput = 1,
  NotFound = 3,
  TooLarge = 5,
  Integrity = 10,
  Rejected = 80,
}

/** A fault of the caller's or the host's, whose message any caller may see. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly hasRun = false,
  ) {
    super(message);
  }
}

const maxExposedLength = 4096;

let standIns: WeakMap<object, Refusal> | undefined;

/** If the handler lets this error pass, its caller gets the refusal. */
export function refuseIfUncaught(error: Error, refusal: Refusal): void {
  (standIns ??= new WeakMap()).set(error, refusal);
}

/** What a handler threw, or a refusal with its message alone if it is marked `expose: true`. */
export function refusalIfExposed(thrown: unknown): unknown {
  const standIn = standIns?.get(thrown as object);
  if (standIn) return standIn;
  try {
    const { expose, message } = Object(thrown) as { expose?: unknown; message?: unknown };
    if (expose !== true || typeof message !== "string") return thrown;
    const text = message.length > maxExposedLength ? `${message.slice(0, maxExposedLength)}...` : message;
    return new Refusal(RefusalCode.Rejected, text || "The function rejected this call, and gave no reason.");
  } catch {
    return thrown;
  }
}
