// Subresource Integrity, for `fetch`.
import { digest } from "../crypto/hash-ops.js";

const strongestFirst = ["sha512", "sha384", "sha256"];

/** As in the standard, only the strongest algorithm counts, and metadata that names no known one admits all. */
export function matchesIntegrity(body: Uint8Array, metadata: string): boolean {
  const entries = metadata.split(/\s+/).map((entry) => /^(\w+)-([^?]*)/.exec(entry) ?? []);
  for (const algorithm of strongestFirst) {
    const expected = entries.filter(([, name]) => name?.toLowerCase() === algorithm);
    if (expected.length === 0) continue;
    const actual = digest(algorithm, body).toBase64({ omitPadding: true });
    return expected.some(([, , value = ""]) => toPlainBase64(value) === actual);
  }
  return true;
}

function toPlainBase64(text: string): string {
  return text
    .replaceAll("-", "+")
    .replaceAll("_", "/")
    .replace(/={1,2}$/, "");
}
