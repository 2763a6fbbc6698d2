import { createReadStream } from "node:fs";
import type { Command } from "commander";
import { decodeHex } from "../../sdk/attestation/collateral.js";
import { parseTime } from "../../sdk/attestation/periods.js";
import { TfaasError, verifyQuote, type QuoteCollateral, type VerifyQuoteOptions } from "../../sdk/index.js";
import { decodeFile, parseJsonFile } from "../../sdk/text-files.js";
import { acceptTcbOption } from "../accept-tcb.js";
import { readUpTo } from "../input-files.js";
import { printResult, table } from "../output.js";
import { examples, UsageError } from "../usage.js";

const MAX_FILE_MIB = 4;

export function addVerifyQuote(verify: Command): void {
  verify
    .command("quote")
    .description("verify an SGX enclave's DCAP quote under Intel's root")
    .argument("<file>", "the quote: its bytes, or those in hex or base64")
    .requiredOption("--collateral <file>", "Intel's CRLs, TCB info and QE identity for its platform, as JSON")
    .option("--at <time>", "judge it at this time, such as 2026-12-01T09:30:00Z (default: now)", timeArgument)
    .addOption(acceptTcbOption())
    .addHelpText("after", examples("tfaas verify quote quote.bin --collateral collateral.json"))
    .action(run);
}

async function run(file: string, options: VerifyQuoteOptions & { collateral: string }, command: Command) {
  const { collateral: path, at, acceptTcb } = options;
  const quote = decodeQuote(await readFile(file, "a quote"));
  const collateral = parseJsonFile(path, decodeFile(path, await readFile(path, "collateral")));
  const verified = await verifyQuote(quote, collateral as QuoteCollateral, { at, acceptTcb });
  const rows = [
    ["MRENCLAVE", verified.mrenclave],
    ["MRSIGNER", verified.mrsigner],
    ["product", `${verified.isvProdId}, at security version ${verified.isvSvn}`],
    ["report data", verified.reportData],
    ["TCB status", verified.tcbStatus],
    ["advisories", verified.advisoryIds.join(", ") || "none"],
    ["TCB date", `${verified.tcbDate}, by Intel's evaluation ${verified.tcbEvaluationDataNumber}`],
  ];
  printResult(command, verified, `The quote is genuine, and not from a debug enclave.\n${table(rows)}`);
}

async function readFile(path: string, what: string): Promise<Buffer> {
  const nextStep = `Name a file that holds ${what}.`;
  const bytes = await readUpTo(MAX_FILE_MIB * 1024 * 1024, path, createReadStream(path), nextStep);
  if (bytes?.length) return bytes;
  throw new TfaasError("BAD_INPUT", `${path} is ${bytes ? "empty" : `larger than ${MAX_FILE_MIB} MiB`}. ${nextStep}`);
}

// A quote starts with a control character, so no quote is itself hex or base64.
function decodeQuote(bytes: Buffer): Uint8Array {
  const text = bytes.toString().trim();
  return decodeHex(text) ?? (/^[\w\s+/=-]+$/.test(text) ? Buffer.from(text, "base64") : bytes);
}

function timeArgument(text: string): Date {
  const time = parseTime(text);
  if (time) return time;
  throw new UsageError(`--at "${text}" is not a time in ISO 8601 with a zone. Write it as 2026-12-01T09:30:00Z.`);
}
