import type { Command } from "commander";
import { diagnose, type Diagnosis } from "../../sdk/host/doctor/index.js";
import { dataDirCommand, type DataDirOptions } from "../local-host.js";
import { printResult, table, whileWaiting } from "../output.js";
import { examples } from "../usage.js";

export function addDoctor(program: Command): void {
  dataDirCommand(program, "doctor")
    .description("say what this machine lacks for each mode of a host, and how to get it")
    .addHelpText("after", examples("tfaas doctor", "tfaas doctor --data-dir /srv/tfaas --json"))
    .action(async ({ dataDir }: DataDirOptions, command: Command) => {
      const diagnosis = await whileWaiting("Checking this machine", () => diagnose(dataDir));
      printResult(command, diagnosis, describe(diagnosis));
    });
}

function describe({ checks, modes }: Diagnosis): string {
  const findings = checks.flatMap(({ status, name, found, fix }) => [
    [status, name, found],
    ...(fix ? [["", "", fix]] : []),
  ]);
  const verdicts = Object.entries(modes).map(([mode, { ready, missing }]) => [
    `mode ${mode}`,
    ready ? "ready" : `lacks ${missing.join(", ")}`,
  ]);
  return `${table(findings)}\n\n${table(verdicts)}`;
}
