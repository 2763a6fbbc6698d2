// Reads secrets' values from a file, a pipe or the keyboard.
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { TfaasError } from "../sdk/errors.js";
import { MAX_SECRET_BYTES, MAX_SECRETS_BYTES } from "../sdk/protocol/limits.js";
import { parseSecretsFile } from "../sdk/secrets-file.js";
import { secretTooLarge } from "../sdk/secrets.js";
import { decodeFile } from "../sdk/text-files.js";
import { readUpTo } from "./input-files.js";
import { UsageError } from "./usage.js";

// Room for UTF-16, its mark and a final CRLF.
const MAX_PIPED_BYTES = 2 * MAX_SECRET_BYTES + 6;
// Lines that follow within this time were pasted, and must not reach the shell.
const PASTE_MS = 100;

/** A dotenv or JSON file, or "-" for a pipe. */
export async function readSecretsFile(file: string): Promise<Record<string, string>> {
  if (file === "-" && process.stdin.isTTY) {
    throw new UsageError('"-" reads a pipe, and a terminal would show the values. Name a file, or pipe one in.');
  }
  const [name, source] = file === "-" ? ["stdin", process.stdin] : [file, createReadStream(file)];
  // Twice the limit, for UTF-16.
  const bytes = await readUpTo(2 * MAX_SECRETS_BYTES, name, source, "Name a dotenv or JSON file.");
  if (bytes === undefined) throw new TfaasError("TOO_LARGE", `${name} is past the limit of 4 MiB. Import it in parts.`);
  const values = parseSecretsFile(bytes, name);
  if (Object.keys(values).length > 0) return values;
  throw new TfaasError("BAD_INPUT", `${name} has no secrets in it. Write one on each line, as NAME=value.`);
}

/** All of stdin, less one final newline. */
export async function readPipedSecret(name: string): Promise<string> {
  const bytes = await readUpTo(MAX_PIPED_BYTES, "stdin", process.stdin, "Pipe the value in.");
  if (bytes === undefined) throw secretTooLarge(name);
  const text = decodeFile(`The value for ${name}`, bytes, "Encode bytes as hex or base64.");
  if (bytes.includes(0) && !/^(fffe|feff)/.test(bytes.toString("hex", 0, 2))) {
    throw new TfaasError("BAD_INPUT", `The value for ${name} has zero bytes in it. Encode bytes as hex or base64.`);
  }
  return refuseEmpty(name, text.replace(/\r?\n$/, ""));
}

/** One line from the terminal, which does not show it. */
export async function promptForSecret(name: string): Promise<string> {
  // With no output, readline edits the line and echoes nothing.
  const reader = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  process.stderr.write(`Value for ${name} (hidden): `);
  const lines: string[] = [];
  let timer: NodeJS.Timeout | undefined;
  reader.on("line", (line) => {
    lines.push(line);
    clearTimeout(timer);
    timer = setTimeout(() => reader.close(), PASTE_MS);
  });
  reader.on("SIGINT", () => {
    process.stdin.setRawMode(false);
    process.stderr.write("\n");
    process.kill(process.pid, "SIGINT");
  });
  await new Promise((resolve) => reader.once("close", resolve));
  process.stderr.write("\n");
  const [value = "", ...rest] = lines;
  if (rest.join("") + reader.line === "") return refuseEmpty(name, value);
  const nextStep = `Give such a value as a file: tfaas secret set ${name} < file`;
  throw new TfaasError("BAD_INPUT", `${name} was not set, as the prompt takes one line and got several. ${nextStep}`);
}

// It is far more often a failed command at the head of a pipe than what was meant.
function refuseEmpty(name: string, value: string): string {
  if (value !== "") return value;
  const nextStep = `If you mean that, run: echo ${name}= | tfaas secret import -`;
  throw new TfaasError("BAD_INPUT", `${name} was not set, as its value is empty. ${nextStep}`);
}
