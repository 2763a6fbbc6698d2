import { join } from "node:path";
import { runSanitizedSuites } from "../checks/sanitizers.js";
import { runGoogleTest, runJest, type Totals } from "../checks/suites.js";
import { writeIfChanged } from "../lib/files.js";
import { inRepo } from "../lib/paths.js";
import { buildNative } from "../native/build.js";
import { nativeBuildFolder } from "../native/cmake.js";
import { main as buildJs } from "./build-js.js";

/** Builds, then runs every suite. Arguments go to Jest, which then runs alone. */
export async function main(jestArgs: string[]): Promise<void> {
  const runsAll = jestArgs.length === 0;
  await buildNative({ withTests: runsAll, withTestHost: true });
  await buildJs();
  const suites: Totals[] = [];
  if (runsAll) {
    for (const program of ["tfaas-tests", "tfaas-lean-tests"])
      suites.push(await runGoogleTest(join(nativeBuildFolder, "bin", program)));
    suites.push(...(await runSanitizedSuites()));
  }
  suites.push(await runJest(jestArgs));
  const sum = (key: keyof Totals) => suites.reduce((total, suite) => total + suite[key], 0);
  // For .ci/run, which adds its other failures.
  writeIfChanged(inRepo("build/reports/totals"), `${sum("passed")} ${sum("failed")} ${sum("skipped")}\n`);
  console.log(`tests: ${sum("passed")} passed, ${sum("failed")} failed, ${sum("skipped")} skipped`);
  if (sum("failed") > 0) process.exitCode = 1;
}
