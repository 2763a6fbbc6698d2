import type { Command } from "commander";
import { isBytes } from "../../sdk/protocol/bytes.js";
import { parseHashPin } from "../../sdk/protocol/names.js";
import { callerCommand, functionArgument, withClient, type ConnectionOptions } from "../connection.js";
import { readData } from "../data.js";
import { printJson, whileWaiting } from "../output.js";
import { checkUsage, examples } from "../usage.js";

interface InvokeOptions extends ConnectionOptions {
  data?: string;
  hash?: string;
}

export function addInvoke(program: Command): void {
  callerCommand(program, "invoke")
    .description("call a function, and print its output as JSON")
    .argument("<function>", "the name of one of yours or of the lock's, or <provider>/<name>", functionArgument)
    .option("--data <json>", "the input: JSON, @file, or - for stdin")
    .option("--hash <hash>", 'the code that must serve the call, or "any" (default: what tfaas.lock pins)')
    .addHelpText(
      "after",
      examples(`tfaas invoke score --data '{"income":52000}'`, "tfaas invoke score --data @in.json"),
    )
    .action(invoke);
}

async function invoke(nameOrId: string, options: InvokeOptions): Promise<void> {
  const { data, hash } = options;
  if (hash !== undefined) checkUsage(() => parseHashPin(hash));
  const input = data === undefined ? undefined : await readData(data);
  const output = await withClient(options, (client) =>
    whileWaiting(`Calling ${nameOrId}`, () => client.call(nameOrId, input, { hash })),
  );
  // The values of a generator can each be bytes.
  printJson(Array.isArray(output) ? output.map(printable) : printable(output));
}

function printable(value: unknown): unknown {
  return isBytes(value) ? { base64: Buffer.from(value).toString("base64") } : value;
}
