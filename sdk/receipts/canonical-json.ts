// RFC 8785, within the same limits as enclave/accounting/canonical_json.h.

const MAX_DEPTH = 1000;
const LONE_SURROGATE = /\p{Surrogate}/u;

class NoForm extends Error {}

/** The canonical text of what `JSON.parse` gave, or undefined if it has none. */
export function canonicalJson(value: unknown): string | undefined {
  try {
    return spell(value, 0);
  } catch (error) {
    if (error instanceof NoForm) return undefined;
    throw error;
  }
}

function spell(value: unknown, depth: number): string {
  if (typeof value === "string" && LONE_SURROGATE.test(value)) throw new NoForm();
  if (typeof value === "number" && !Number.isFinite(value)) throw new NoForm();
  // The RFC takes its spelling of strings and numbers from here.
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (depth === MAX_DEPTH) throw new NoForm();
  if (Array.isArray(value)) return `[${value.map((item) => spell(item, depth + 1)).join(",")}]`;
  const members = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([name, member]) => `${spell(name, depth)}:${spell(member, depth + 1)}`).join(",")}}`;
}
