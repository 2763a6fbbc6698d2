// Whether a host is still the one that was pinned, or seen before.
import type { RealmPins } from "../lock/format.js";
import type { Council } from "../protocol/council.js";
import type { VerifiedEnclave } from "./evidence.js";
import { refusal } from "./refusal.js";

/** Something that no honest realm changes. */
export interface Change {
  what: string;
  before: string;
  now: string;
}

export function describeCouncil({ keys, threshold }: Council): string {
  return keys.length === 0 ? "none" : `${threshold} of ${keys.join(",")}`;
}

/** Empty if `now` is `before`, or has come from it by approved steps. `history` is that of `now`, if it has one. */
export function changesSince(before: RealmPins, now: RealmPins, history: readonly string[] | undefined): Change[] {
  const changes: Change[] = [
    { what: "mode", before: before.mode, now: now.mode },
    { what: "realm", before: before.realm, now: now.realm },
    { what: "council", before: describeCouncil(before.council), now: describeCouncil(now.council) },
    { what: "tenants", before: before.tenants, now: now.tenants },
  ].filter((change) => change.before !== change.now);
  const isSameRuntime = before.epoch === now.epoch && before.measurement === now.measurement;
  if (!isSameRuntime && history?.[before.epoch - 1] !== before.measurement) {
    const runtime = ({ measurement, epoch }: RealmPins) => `${measurement} (epoch ${epoch})`;
    const why = now.epoch < before.epoch ? "an earlier epoch" : "to which no approvals of the council lead";
    changes.push({ what: "measurement", before: runtime(before), now: `${runtime(now)}, ${why}` });
  }
  return changes;
}

/** Two lines for each, under labels such as "pinned" and "now". */
export function formatChanges(changes: readonly Change[], beforeLabel: string): string {
  const lines = changes.map(({ what, before, now }) => {
    return `\n  ${what}\n    ${beforeLabel}  ${before}\n    ${"now".padEnd(beforeLabel.length)}  ${now}`;
  });
  return lines.join("");
}

export function checkSameRealm(previous: VerifiedEnclave, next: VerifiedEnclave): void {
  const nextStep = "If its data was reset or restored on purpose, call connect() again.";
  // A realm's id is only as good as the root that vouches for it, so both must stay.
  if (next.attestation.realm !== previous.attestation.realm || next.root !== previous.root) {
    throw refusal(
      `it no longer serves the realm that this client first attested, ${previous.attestation.realm}`,
      nextStep,
    );
  }
  const changes = changesSince(previous.attestation, next.attestation, next.history);
  if (changes.length === 0) return;
  throw refusal("it is not what this client attested before", `${nextStep}${formatChanges(changes, "before")}`);
}
