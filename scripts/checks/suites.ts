import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { inRepo } from "../lib/paths.js";
import { progress, run } from "../lib/processes.js";
import { nativeBuildFolder } from "../native/cmake.js";

export interface Totals {
  passed: number;
  failed: number;
  skipped: number;
}

interface GoogleTestReport {
  testsuites: { testsuite: { result: string; failures?: unknown[] }[] }[];
}

type JestReport = Record<`num${"Passed" | "Failed" | "Pending" | "Todo"}Tests` | "numRuntimeErrorTestSuites", number>;

export function runGoogleTest(): Promise<Totals> {
  progress("running GoogleTest");
  const report = inRepo("build/reports/googletest.json");
  const args = ["--gtest_brief=1", `--gtest_output=json:${report}`];
  return runSuite(join(nativeBuildFolder, "bin/tfaas-tests"), args, report, (json) => {
    const tests = (json as GoogleTestReport).testsuites.flatMap((suite) => suite.testsuite);
    const failed = tests.filter((test) => test.failures).length;
    const passed = tests.filter((test) => !test.failures && test.result === "COMPLETED").length;
    return { passed, failed, skipped: tests.length - passed - failed };
  });
}

export function runJest(args: string[]): Promise<Totals> {
  progress("running Jest");
  const report = inRepo("build/reports/jest.json");
  const jest = [require.resolve("jest/bin/jest"), "--json", `--outputFile=${report}`, ...args];
  return runSuite(process.execPath, jest, report, (json) => {
    const counts = json as JestReport;
    return {
      passed: counts.numPassedTests,
      failed: counts.numFailedTests + counts.numRuntimeErrorTestSuites,
      skipped: counts.numPendingTests + counts.numTodoTests,
    };
  });
}

/** Runs a test program and reads its report. One that crashes, or fails outside any test, counts as a failure. */
export async function runSuite(
  program: string,
  args: string[],
  report: string,
  count: (json: unknown) => Totals,
): Promise<Totals> {
  mkdirSync(dirname(report), { recursive: true });
  rmSync(report, { force: true });
  let leastFailures = 0;
  await run(program, args).catch((error: Error) => {
    console.error(error.message);
    leastFailures = 1;
  });
  if (!existsSync(report)) return { passed: 0, failed: 1, skipped: 0 };
  const totals = count(JSON.parse(readFileSync(report, "utf8")));
  return { ...totals, failed: Math.max(totals.failed, leastFailures) };
}
