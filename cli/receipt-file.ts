import { accessSync, constants, createReadStream, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { reasonOf, systemCodeOf, TfaasError } from "../sdk/errors.js";
import type { Receipt } from "../sdk/index.js";
import { checkNoNameRepeats } from "../sdk/json-names.js";
import { decodeFile, parseJsonFile } from "../sdk/text-files.js";
import { readUpTo } from "./input-files.js";
import { note } from "./output.js";
import { UsageError } from "./usage.js";

const MAX_FILE_MIB = 4;

/** Parses the argument of `--receipt`. It fails before the call, as a receipt cannot be had again. */
export function receiptPathArgument(path: string): string {
  if (path === "" || path === "-") throw new UsageError("--receipt names a file, as in --receipt receipt.json.");
  try {
    const found = statSync(path, { throwIfNoEntry: false });
    if (found?.isDirectory() || /[/\\]$/.test(path)) throw new Error("it is a folder");
    accessSync(found ? path : dirname(path), constants.W_OK);
  } catch (cause) {
    const reason = systemCodeOf(cause) === "ENOENT" ? "its folder does not exist" : reasonOf(cause);
    throw new TfaasError(
      "BAD_INPUT",
      `Cannot write ${path}: ${reason}. No call was made. Give --receipt another path.`,
    );
  }
  return path;
}

export function writeReceipt(path: string, receipt: Receipt): void {
  const { evidence, ...rest } = receipt;
  try {
    // With its salt, it lets whoever reads it test guesses of the input.
    writeFileSync(path, `${JSON.stringify({ ...rest, evidence }, null, 2)}\n`, { mode: 0o600 });
  } catch (cause) {
    note(JSON.stringify(receipt));
    const message = `The call has run, but ${path} cannot be written: ${reasonOf(cause)}. Save its receipt from stderr.`;
    throw new TfaasError("UNAVAILABLE", message, { cause, mayHaveRun: true, requestId: receipt.requestId });
  }
  note(`The receipt is in ${path}.`);
}

export async function readReceipt(path: string): Promise<unknown> {
  const nextStep = 'Name a file that "tfaas invoke --receipt" wrote.';
  const bytes = await readUpTo(MAX_FILE_MIB * 1024 * 1024, path, createReadStream(path), nextStep);
  const text = bytes && decodeFile(path, bytes);
  if (!text?.trim()) {
    throw new TfaasError("BAD_INPUT", `${path} is ${bytes ? "empty" : `larger than ${MAX_FILE_MIB} MiB`}. ${nextStep}`);
  }
  const json = parseJsonFile(path, text);
  // A reader might take the first for the one that was verified.
  checkNoNameRepeats(path, text, "No enclave wrote that. Get the receipt again from whoever made the call.");
  return json;
}
