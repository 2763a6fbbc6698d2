// Lets a test see what a function did after its caller stopped listening: the function notes it, and is asked later.
import { randomUUID } from "node:crypto";
import type { TestHost } from "./host.js";
import { until } from "./until.js";

/** The start of such a function's source. It answers `{ notesOf: id }` with `notesOf(id)`. */
export const JOURNAL = `
  const journal: Record<string, Record<string, unknown>> = {};
  const notesOf = (id: string) => (journal[id] ??= {});
  const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));`;

export function journalOf(host: TestHost, name: string) {
  const id = randomUUID();
  // A generator's one value comes in an array.
  const read = async () => [await host.client.call(name, { notesOf: id })].flat()[0] as Record<string, unknown>;
  const once = (key: string) => until(() => read().then((notes) => (key in notes ? notes : undefined)));
  return { id, read, once };
}
