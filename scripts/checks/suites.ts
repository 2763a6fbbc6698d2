import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { inRepo } from "../lib/paths.js";
import { progress, run } from "../lib/processes.js";

export interface Totals {
  passed: number;
  failed: number;
  skipped: number;
}

interface GoogleTestReport {
  testsuites: { testsuite: { result: string; failures?: unknown[] }[] }[];
}

type JestReport = Record<`num${"Passed" | "Failed" | "Pending" | "Todo"}Tests` | "numRuntimeErrorTestSuites", number>;

export function runGoogleTest(program: string, flags: string[] = [], env = process.env): Promise<Totals> {
  progress(`running ${basename(program)}`);
  const report = inRepo("build/reports", `${basename(program)}.json`);
  const args = ["--gtest_brief=1", `--gtest_output=json:${report}`, ...flags];
  return runSuite(
    () => run(program, args, { env }),
    report,
    (json) => {
      const tests = (json as GoogleTestReport).testsuites.flatMap((suite) => suite.testsuite);
      const failed = tests.filter((test) => test.failures).length;
      const passed = tests.filter((test) => !test.failures && test.result === "COMPLETED").length;
      return { passed, failed, skipped: tests.length - passed - failed };
    },
  );
}

export function runJest(args: string[]): Promise<Totals> {
  progress("running Jest");
  const report = inRepo("build/reports/jest.json");
  const jest = [require.resolve("jest/bin/jest"), "--json", `--outputFile=${report}`, ...args];
  return runSuite(
    () => run(process.execPath, jest),
    report,
    (json) => {
      const counts = json as JestReport;
      return {
        passed: counts.numPassedTests,
        failed: counts.numFailedTests + counts.numRuntimeErrorTestSuites,
        skipped: counts.numPendingTests + counts.numTodoTests,
      };
    },
  );
}

/** Runs a test program and reads its report. One that crashes, or fails outside any test, counts as a failure. */
async function runSuite(start: () => Promise<void>, report: string, count: (json: unknown) => Totals): Promise<Totals> {
  mkdirSync(dirname(report), { recursive: true });
  rmSync(report, { force: true });
  let leastFailures = 0;
  await start().catch((error: Error) => {
    console.error(error.message);
    leastFailures = 1;
  });
  if (!existsSync(report)) return { passed: 0, failed: 1, skipped: 0 };
  const totals = count(JSON.parse(readFileSync(report, "utf8")));
  return { ...totals, failed: Math.max(totals.failed, leastFailures) };
}
