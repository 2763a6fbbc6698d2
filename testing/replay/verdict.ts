// Replays one call, and says whether it differs.
import { isDeepStrictEqual } from "node:util";
import type { RecordedCall } from "../../generated/tfaas/replay_pb.js";
import { equalBytes } from "../../sdk/protocol/bytes.js";
import { transcript } from "../../sdk/protocol/crypto.js";
import { packageVersion } from "../../shared/package-root.js";
import { digestOf } from "./digest.js";
import { outcomeOf, type Outcome } from "./outcome.js";
import { repeat, type Trace } from "./repeat.js";
import { valueOf, type SecretValues, type Stage } from "./stage.js";
import { Trial } from "./trial.js";

const MARK_BYTES = 2;

export interface Verdict {
  /** `skipped` is for a call that cannot be judged. */
  status: "same" | "different" | "skipped";
  /** Unless it is the same. */
  reason?: string;
  /** What the recorded code gave, once that has matched its hash. */
  recorded?: Outcome;
  /** What came in its place. */
  replayed?: Outcome;
}

/** The names of the secrets that a call read, and whose values were not supplied, or were others. */
export interface WrongSecrets {
  missing: string[];
  different: string[];
}

export function wrongSecretsOf(id: string, call: RecordedCall, names: string[], secrets: SecretValues): WrongSecrets {
  const wrong: WrongSecrets = { missing: [], different: [] };
  for (const [index, name] of names.entries()) {
    const value = valueOf(secrets, name);
    const mark = digestOf(transcript("tfaas/1 secret mark", id, name, value ?? "")).subarray(0, MARK_BYTES);
    if (value === undefined) wrong.missing.push(name);
    else if (!equalBytes(mark, call.secretMarks.subarray(index * MARK_BYTES, (index + 1) * MARK_BYTES)))
      wrong.different.push(name);
  }
  return wrong;
}

/** The trace is for a call that is confirmed. */
export function confirm(stage: Stage, call: RecordedCall, wrong: WrongSecrets): Promise<[Verdict, Trace?]> {
  return stage.withRun(async (run): Promise<[Verdict, Trace?]> => {
    const repetition = await repeat(run, call);
    const outcome = outcomeOf(run, call.errorCode || "TIMEOUT");
    const causes = [
      ...wrong.missing.map((name) => `the secret ${name} was not supplied`),
      ...wrong.different.map((name) => `the secret ${name} had another value`),
    ];
    // Requests are where a secret goes, so with a wrong one only the output can be held to its hash.
    if (!repetition.hasSameOutput || (!repetition.hasSameRequests && causes.length === 0)) {
      const { tfaasVersion } = stage.manifest;
      if (tfaasVersion !== packageVersion) causes.push(`it was built by tfaas ${tfaasVersion}`);
      const what = repetition.hasSameOutput ? "requests do not match their" : "output does not match its";
      const reason = [`the recorded code's ${what} hash`, ...causes].join("; ");
      return [{ status: "different", reason, replayed: outcome }];
    }
    if (repetition.hasSameEnd) return [{ status: "same", recorded: outcome }, repetition];
    return [{ status: "skipped", reason: `it was stopped by ${call.errorCode}, which depends on the machine` }];
  });
}

export function tryNewCode(stage: Stage, trace: Trace, recorded: Outcome): Promise<Verdict> {
  return stage.withRun(async (run): Promise<Verdict> => {
    const trial = new Trial(run, trace);
    const unanswerable = await trial.untilStuck(stage.manifest.timeoutMs);
    if (unanswerable !== undefined) return { status: "different", reason: unanswerable, recorded };
    if (!run.isOver && !run.hasResult && !isSilence(recorded))
      return { status: "different", reason: "it waits for something that the record does not have", recorded };
    const replayed = outcomeOf(run, isSilence(recorded) ? recorded.error!.code : "TIMEOUT");
    const reason = isDeepStrictEqual(replayed, recorded) ? trial.finalDifference() : "the output differs";
    return reason === undefined ? { status: "same", recorded } : { status: "different", reason, recorded, replayed };
  });
}

/** The recorded code never answered either. */
const isSilence = ({ error }: Outcome) => error?.code === "TIMEOUT" || error?.code === "UNAVAILABLE";
