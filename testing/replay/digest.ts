import { createHash } from "node:crypto";

/** Not the SDK's, which waits for another thread: a replay takes several for each event. */
export const digestOf = (bytes: Uint8Array): Uint8Array => createHash("sha256").update(bytes).digest();
