// What went wrong in a build, and how it is put to the user.
import { TfaasError } from "../sdk/errors.js";

const MAX_PROBLEMS_SHOWN = 10;

/** A file by its path in the project, and a line from 1. */
export interface Place {
  file: string;
  line?: number | undefined;
}

export interface Problem {
  cause: string;
  nextStep: string;
  place?: Place | undefined;
  /** The imports that lead here from the handler's file. */
  chain?: string[] | undefined;
}

/** Carries a problem up to code that knows more of its place and chain. */
export class ProblemError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.cause);
  }
}

export function fail(cause: string, nextStep: string, place?: Place): never {
  throw new ProblemError({ cause, nextStep, place });
}

export function describeProblem({ cause, nextStep, place, chain = [] }: Problem): string {
  const line = place?.line === undefined ? "" : `:${place.line}`;
  const headline = place ? `${place.file}${line}: ${cause}` : cause;
  const lines = [headline, ...(chain.length > 1 ? [chain.join(" -> ")] : []), nextStep];
  return lines.map(escapeControls).join("\n  ");
}

export function buildFailed(problems: Problem[]): TfaasError {
  const shown = problems.slice(0, MAX_PROBLEMS_SHOWN).map(describeProblem);
  if (problems.length > shown.length) shown.push(`and ${problems.length - shown.length} more`);
  return new TfaasError("BUILD_FAILED", shown.join("\n"));
}

/** File names and imports come from strangers' packages, and must not steer a terminal. */
export function escapeControls(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}]/gu,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
