import { ErrorCode, type Failure, type ServerFrame } from "../../generated/tfaas/channel_pb.js";
import { TfaasError, type TfaasErrorCode } from "../errors.js";
import type { Reply } from "./frames.js";

type Replies = { [R in ServerFrame["reply"] as NonNullable<R["case"]>]: R["value"] };

export function errorOf(failure: Failure): TfaasError {
  const code = (ErrorCode[failure.code] as TfaasErrorCode | undefined) ?? "UNAVAILABLE";
  return new TfaasError(code, failure.message, {
    requestId: failure.requestId || undefined,
    mayHaveRun: failure.mayHaveRun,
  });
}

/** The reply's message if it is of this kind. Otherwise throws the failure that came instead. */
export function expectReply<Kind extends keyof Replies>({ frame: { reply } }: Reply, kind: Kind): Replies[Kind] {
  if (reply.case === kind) return reply.value as Replies[Kind];
  if (reply.case === "failure") throw errorOf(reply.value);
  throw new TfaasError(
    "UNAVAILABLE",
    `The host sent another reply than "${kind}". Check that it runs the same version of tfaas.`,
    { mayHaveRun: kind !== "evidence" },
  );
}
