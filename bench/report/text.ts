import type { Row, ScenarioResult } from "../measure/rounds.js";
import { describeFigure, describeTarget, type Verdict } from "./targets.js";

export const figure = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** One scenario as a table for people. */
export function formatResult({ name, description, metrics }: ScenarioResult): string {
  const tables = metrics.map(({ label, better, rows }) =>
    [`  ${label} (${better} is better)`, ...rows.map(formatRow)].join("\n"),
  );
  return [`${name}: ${description}`, ...tables].join("\n");
}

export function formatVerdicts(verdicts: Verdict[]): string {
  const lines = verdicts.map((verdict) => {
    const outcome = verdict.figure ? (verdict.holds ? "holds" : "SHORT") : "SKIPPED";
    return `  ${outcome.padEnd(9)}${describeFigure(verdict).padEnd(26)}${describeTarget(verdict).padEnd(16)}${verdict.work}`;
  });
  return ["targets", ...lines].join("\n");
}

function formatRow({ server, median, min, max, samples, ratios }: Row): string {
  const spread = samples.length > 1 ? `(${figure.format(min)} to ${figure.format(max)})` : "(one round)";
  const comparisons = Object.entries(ratios).map(([peer, ratio]) => `${ratio.toFixed(ratio < 0.1 ? 3 : 2)}x ${peer}`);
  return `    ${server.padEnd(12)}${figure.format(median).padStart(9)} ${spread.padEnd(22)}${comparisons.join(", ")}`.trimEnd();
}
