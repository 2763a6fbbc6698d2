import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { packageRoot } from "../../shared/package-root.js";

/** Third-party test data, which is kept beside the checkout because of its licences. */
export function externalCases(kind: string): { folder: string; suite: jest.Describe } {
  const folder = resolve(packageRoot, "..", "shared", "cases", kind);
  if (existsSync(folder)) return { folder, suite: describe };
  process.stderr.write(`\n*** SKIPPED: the "${kind}" cases did not run, as ${folder} is missing. ***\n\n`);
  return { folder, suite: describe.skip };
}
