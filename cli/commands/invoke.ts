import type { Command } from "commander";
import { TfaasError } from "../../sdk/errors.js";
import type { Client } from "../../sdk/index.js";
import { parseHashPin } from "../../sdk/protocol/names.js";
import { parseNonce } from "../../sdk/receipts/format.js";
import { callerCommand, functionArgument, withClient, type ConnectionOptions } from "../connection.js";
import { printable, readData } from "../data.js";
import { note, printJson, whileWaiting } from "../output.js";
import { receiptPathArgument, writeReceipt } from "../receipt-file.js";
import { checkUsage, examples, UsageError } from "../usage.js";

interface InvokeOptions extends ConnectionOptions {
  data?: string;
  hash?: string;
  receipt?: string;
  nonce?: string;
  scheduled?: boolean;
  cron?: string;
}

export function addInvoke(program: Command): void {
  callerCommand(program, "invoke")
    .description("call a function, and print its output as JSON")
    .argument("<function>", "the name of one of yours or of the lock's, or <provider>/<name>", functionArgument)
    .option("--data <json>", "the input: JSON, @file, or - for stdin")
    .option("--hash <hash>", 'the code that must serve the call, or "any" (default: what tfaas.lock pins)')
    .option(
      "--receipt <file>",
      "write the enclave's signed receipt there, also if the function fails",
      receiptPathArgument,
    )
    .option("--nonce <text>", "have the receipt carry this (default: random)", (nonce) =>
      checkUsage(() => parseNonce(nonce)),
    )
    .option("--scheduled", "run the scheduled handler of a function of yours, now")
    .option("--cron <cron>", "what --scheduled says is due (default: the first of its crons)")
    .allowExcessArguments()
    .addHelpText(
      "after",
      examples(`tfaas invoke score --data '{"income":52000}'`, "tfaas invoke score --data @in.json"),
    )
    .action(invoke);
}

async function invoke(nameOrId: string, options: InvokeOptions, command: Command): Promise<void> {
  if (command.args.length > 1) {
    throw new UsageError(`This command takes one function. Its input goes in quotes, as in --data '{"income":52000}'.`);
  }
  const { data, hash, receipt: path, nonce } = options;
  if (nonce !== undefined && path === undefined) throw new UsageError("--nonce is for a receipt. Add --receipt FILE.");
  const { scheduled, cron } = options;
  if (cron !== undefined && !scheduled) throw new UsageError("--cron is for a scheduled run. Add --scheduled.");
  if (scheduled && (data ?? path) !== undefined) {
    throw new UsageError("A scheduled run has no input and no receipt. Leave out --data and --receipt.");
  }
  if (hash !== undefined) checkUsage(() => parseHashPin(hash));
  const input = data === undefined ? undefined : await readData(data);
  const call = <T>(work: (client: Client) => Promise<T>) =>
    withClient(options, (client) => whileWaiting(`Calling ${nameOrId}`, () => work(client)));
  if (scheduled)
    return printOutput(await call((client) => client.scheduled(nameOrId, { hash, cron }).then(() => null)));
  if (path === undefined) return printOutput(await call((client) => client.call(nameOrId, input, { hash })));

  const { output, receipt } = await call((client) => client.callWithReceipt(nameOrId, input, { hash, nonce })).catch(
    (error: unknown) => {
      if (error instanceof TfaasError && error.receipt) writeReceipt(path, error.receipt);
      else note(`There is no receipt, so ${path} is as it was.`);
      throw error;
    },
  );
  printOutput(output);
  writeReceipt(path, receipt);
}

function printOutput(output: unknown): void {
  // The values of a generator can each be bytes.
  printJson(Array.isArray(output) ? output.map(printable) : printable(output));
}
