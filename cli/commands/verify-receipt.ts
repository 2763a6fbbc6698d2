import type { Command } from "commander";
import { parseHashPin } from "../../sdk/protocol/names.js";
import { checkRequest, checkValue, secretsOf } from "../../sdk/receipts/compare.js";
import { openReceipt, type OpenedReceipt } from "../../sdk/receipts/open.js";
import { checkExpected, checkSource, summaryOf } from "../../sdk/receipts/verify.js";
import { bundleAll } from "../bundles.js";
import { printResult, warn } from "../output.js";
import { readReceipt } from "../receipt-file.js";
import { receiptReport } from "../receipt-report.js";
import { readingsOf } from "../receipt-values.js";
import { offlineCommand, pastTrustOf, type TrustOptions } from "../trust-options.js";
import { checkUsage, examples, UsageError } from "../usage.js";

type Options = TrustOptions &
  Partial<Record<"input" | "output" | "source" | "request" | "id" | "hash" | "nonce", string>>;

export function addVerifyReceipt(verify: Command): void {
  offlineCommand(verify, "receipt")
    .description("verify which function gave which output for which input, with no host")
    .argument("<file>", "the receipt")
    .option("--input <json>", "the input that it must be for: JSON, @file, - for stdin, or '' for none")
    .option("--output <json>", "the same for the output, or for the error as --json printed it")
    .option("--source <file>", "the handler that it must be for, which is built to compare its hash")
    .option("--request <line>", 'the method and path of an HTTP request (default: "POST /", with --input)')
    .option("--id <id>", "the function that it must be for, as <provider>/<name>")
    .option("--hash <hash>", "the hash that it must have", hashArgument)
    .option("--nonce <text>", "the nonce that it must have")
    .addHelpText(
      "after",
      examples(
        "tfaas verify receipt receipt.json",
        `tfaas verify receipt receipt.json --input '{"income":52000}' --output @out.json --source score.ts`,
      ),
    )
    .action(run);
}

function hashArgument(hash: string): string {
  checkUsage(() => parseHashPin(hash));
  return hash;
}

async function run(file: string, options: Options, command: Command): Promise<void> {
  const { input, output, source, request } = options;
  if (input === "-" && output === "-") throw new UsageError("Only one of --input and --output can come from stdin.");
  const trust = pastTrustOf(options);
  const opened = await openReceipt(await readReceipt(file), trust);
  checkExpected(opened, options);
  if (input !== undefined || request !== undefined) await checkRequest(opened, request);
  for (const role of ["input", "output"] as const) {
    const data = options[role];
    if (data === undefined) continue;
    const { details } = secretsOf(opened);
    await checkValue(opened, role, ...(await readingsOf(`--${role}`, data, details[`${role}Form`], details.http)));
  }
  if (source !== undefined) checkSource(opened, await hashOfSource(source, opened));

  const { receipt, enclave } = opened;
  if (enclave.pin?.functions?.[receipt.id]?.includes(receipt.hash) === false) {
    warn(`${enclave.pin.source} pins other code for ${receipt.id} than that which made this receipt.`);
  }
  const checked = { input: input !== undefined, output: output !== undefined, source: source !== undefined };
  const verified = summaryOf(opened, checked);
  printResult(command, verified, receiptReport(verified));
}

/** As it would be deployed under the receipt's name, with `--public` if that is what gives the receipt's hash. */
async function hashOfSource(file: string, { receipt }: OpenedReceipt): Promise<string> {
  const name = receipt.id.slice(receipt.id.indexOf("/") + 1);
  const hashWith = async (options: { public?: boolean }) =>
    (await bundleAll([file], { name, ...options }))[0]?.hash ?? "";
  const plain = await hashWith({});
  return plain === receipt.hash || (await hashWith({ public: true })) !== receipt.hash ? plain : receipt.hash;
}
