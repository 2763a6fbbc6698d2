// Checks a history of transactions that append their own id to lists, as Elle does (Kingsbury and Alvaro, 2020). The
// final lists give each key's order of writes, so the history is serializable if its dependencies have no cycle.

export type Lists = Record<string, string[]>;

export interface Transaction {
  id: string;
  /** As its caller was told. */
  outcome: "committed" | "refused" | "unknown";
  /** The keys that it appends to. */
  appends: string[];
  /** What it saw before that, if its caller was told. */
  reads: Lists;
}

/** All that is wrong with a history. */
export function anomaliesOf(history: Transaction[], final: Lists): string[] {
  const anomalies = [...wrongWrites(history, final), ...wrongReads(history, final)];
  const cycle = findCycle(dependencies(history, final));
  return cycle ? [...anomalies, `cycle: ${cycle.join(" -> ")}`] : anomalies;
}

function* wrongWrites(history: Transaction[], final: Lists): Generator<string> {
  const byId = new Map(history.map((transaction) => [transaction.id, transaction]));
  for (const [key, ids] of Object.entries(final)) {
    if (new Set(ids).size < ids.length) yield `repeated: a write to ${key}`;
    for (const id of ids) if (!byId.get(id)?.appends.includes(key)) yield `stray: ${id} in ${key}`;
  }
  for (const { id, outcome, appends } of history) {
    const landed = appends.filter((key) => final[key]?.includes(id)).length;
    if (outcome === "committed" && landed < appends.length) yield `lost: ${id}`;
    else if (outcome === "refused" && landed > 0) yield `refused, yet written: ${id}`;
    else if (landed > 0 && landed < appends.length) yield `half written: ${id}`;
  }
}

function* wrongReads(history: Transaction[], final: Lists): Generator<string> {
  for (const { id, reads } of history) {
    for (const [key, seen] of Object.entries(reads)) {
      if (seen.some((writer, index) => final[key]?.[index] !== writer)) yield `read what never was: ${id} in ${key}`;
    }
  }
}

/** For each transaction, those that must come after it. */
function dependencies(history: Transaction[], final: Lists): Map<string, Set<string>> {
  const later = new Map<string, Set<string>>();
  const order = (first: string | undefined, second: string | undefined) => {
    if (first === undefined || second === undefined || first === second) return;
    later.set(first, (later.get(first) ?? new Set<string>()).add(second));
  };
  for (const ids of Object.values(final)) ids.forEach((id, index) => order(id, ids[index + 1]));
  for (const { id, reads } of history) {
    for (const [key, seen] of Object.entries(reads)) {
      order(seen.at(-1), id);
      order(id, final[key]?.[seen.length]);
    }
  }
  return later;
}

function findCycle(later: Map<string, Set<string>>): string[] | undefined {
  const cleared = new Set<string>();
  const path: string[] = [];
  const search = (ids: Iterable<string>): string[] | undefined => {
    for (const id of ids) {
      if (cleared.has(id)) continue;
      if (path.includes(id)) return [...path.slice(path.indexOf(id)), id];
      path.push(id);
      const cycle = search(later.get(id) ?? []);
      if (cycle) return cycle;
      path.pop();
      cleared.add(id);
    }
    return undefined;
  };
  return search(later.keys());
}
