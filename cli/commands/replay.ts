import { createReadStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { Option, type Command } from "commander";
import { reasonOf, TfaasError } from "../../sdk/errors.js";
import { parseFunctionId } from "../../sdk/protocol/names.js";
import type { Recording } from "../../sdk/recording/recording.js";
import { checkRecording } from "../../sdk/recording/saved.js";
import { replay } from "../../testing/replay/replay.js";
import { bundleAll } from "../bundles.js";
import { connectedCommand, functionArgument, withClient, type ConnectionOptions } from "../connection.js";
import { readUpTo } from "../input-files.js";
import { note, printResult, withProgress } from "../output.js";
import { describeReplay, warnOfGaps } from "../replay-report.js";
import { readSecretsFile } from "../secret-input.js";
import { pastTrustOf } from "../trust-options.js";
import { examples, UsageError } from "../usage.js";

// The calls, and ten versions of the largest size with their source maps.
const MAX_FILE_BYTES = 700 * 1024 * 1024;

interface ReplayOptions extends ConnectionOptions {
  request?: string;
  secrets?: string;
  save?: string;
  from?: string;
}

export function addReplay(program: Command): void {
  connectedCommand(program, "replay")
    .description("run a function's recorded calls again on this machine, and fail if any differs")
    .argument("<name>", "one of your functions, deployed with record: true", functionArgument)
    .argument("[file]", "new code to try against those calls")
    .option("--request <id>", "only the call with this request id, and show its output", requestArgument)
    .option("--secrets <file>", 'the values of its secrets, as dotenv or JSON, or "-" for a pipe')
    .option("--save <file>", "also write the record there, unencrypted")
    .addOption(new Option("--from <file>", "replay a saved record, and contact no host").conflicts("save"))
    .addHelpText(
      "after",
      examples(
        "tfaas replay score",
        "tfaas replay score score.ts --secrets .env",
        "tfaas replay score --from calls.record",
      ),
    )
    .action(replayCalls);
}

async function replayCalls(name: string, file: string | undefined, options: ReplayOptions, command: Command) {
  const secrets = options.secrets === undefined ? undefined : await readSecretsFile(options.secrets);
  const [code] = await bundleAll(file === undefined ? [] : [file], { name: parseFunctionId(name, "").name });
  const recording =
    options.from === undefined
      ? await withClient(options, (client) => client.recording(name))
      : await load(options.from, name, options);
  if (options.save !== undefined) await save(options.save, recording);

  const report = await withProgress(`Replaying ${recording.id}`, () =>
    replay(recording, { code, secrets, requestId: options.request }),
  );
  warnOfGaps(report);
  printResult(command, report, describeReplay(report, options.request !== undefined));
  if (report.different > 0) process.exitCode = 1;
}

function requestArgument(text: string): string {
  if (/^[0-9a-f]{32}$/i.test(text)) return text.toLowerCase();
  throw new UsageError(`--request takes the 32 hex digits of a request id, not ${JSON.stringify(text)}.`);
}

async function load(path: string, name: string, options: ReplayOptions): Promise<Recording> {
  const bytes = await readUpTo(MAX_FILE_BYTES, path, createReadStream(path), "Name a file that --save wrote.");
  if (!bytes) throw new TfaasError("TOO_LARGE", `${path} is larger than any record. Name a file that --save wrote.`);
  const recording = await checkRecording(bytes, pastTrustOf(options));
  if (recording.id === name || recording.id.endsWith(`/${name}`)) return recording;
  throw new TfaasError("BAD_INPUT", `${path} is the record of ${recording.id}, not of ${name}. Name that function.`);
}

async function save(path: string, { bytes }: Recording): Promise<void> {
  await writeFile(path, bytes, { mode: 0o600 }).catch((cause: unknown) => {
    throw new TfaasError("BAD_INPUT", `Cannot write ${path}: ${reasonOf(cause)}. Give --save another path.`, { cause });
  });
  note(`Wrote ${path}. It holds callers' inputs in the clear, so keep it private.`);
}
