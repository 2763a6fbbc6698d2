/** The values of ErrorCode in proto/tfaas/channel.proto. */
export enum RefusalCode {
  BadInput = 1,
  NotFound = 3,
  TooLarge = 5,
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
