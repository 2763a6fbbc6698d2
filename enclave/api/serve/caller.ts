// Loaded only by a function that reads `ctx.caller`.

// In the order of enclave/access/caller.h.
const kinds = ["anonymous", "owner", "token", "jwt", "function", "cron"] as const;

export interface Caller {
  kind: (typeof kinds)[number];
  id?: string;
  label?: string;
  hash?: string;
  claims?: Record<string, unknown>;
}

/** Reads what enclave/scheduler/call.cc wrote: UTF-8, with one character for each byte. */
export function parseCaller(line: string): Caller {
  const text = decodeURIComponent(line.replace(/[%\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`));
  const kind = kinds[Number(text.charAt(0))] ?? "anonymous";
  if (kind === "jwt") {
    const claims = JSON.parse(text.slice(1)) as Record<string, unknown>;
    return { kind, ...(typeof claims.sub === "string" && { id: claims.sub }), claims };
  }
  const [id, label, hash] = text.slice(1).split("\t");
  return { kind, ...(id && { id }), ...(label && { label }), ...(hash && { hash: `sha256:${hash}` }) };
}
