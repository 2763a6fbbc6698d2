/** The values of ErrorCode in proto/tfaas/channel.proto. */
export enum RefusalCode {
  BadInput = 1,
  NotFound = 3,
  TooLarge = 5,
  Rejected = 80,
}

/** A fault of the caller's, whose message any caller may see. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string,
  ) {
    super(message);
  }
}

const maxExposedLength = 4096;

/** What a handler threw, or a refusal with its message alone if it is marked `expose: true`. */
export function refusalIfExposed(thrown: unknown): unknown {
  try {
    const { expose, message } = Object(thrown) as { expose?: unknown; message?: unknown };
    if (expose !== true || typeof message !== "string") return thrown;
    const text = message.length > maxExposedLength ? `${message.slice(0, maxExposedLength)}...` : message;
    return new Refusal(RefusalCode.Rejected, text || "The function rejected this call, and gave no reason.");
  } catch {
    return thrown;
  }
}
