import { once } from "node:events";
import type { Command } from "commander";
import type { LogEntry } from "../../sdk/index.js";
import { connectedCommand, functionArgument, withClient, type ConnectionOptions } from "../connection.js";
import { formatLogEntry } from "../log-lines.js";
import { note, printJson, printLine } from "../output.js";
import { examples, UsageError } from "../usage.js";

interface LogsOptions extends ConnectionOptions {
  follow?: boolean;
  request?: string;
  json?: boolean;
}

export function addLogs(program: Command): void {
  connectedCommand(program, "logs")
    .description("show what one of your functions has logged, and why its calls failed")
    .argument("<name>", "the function's name", functionArgument)
    .option("-f, --follow", "go on with each new entry, until Ctrl-C; with --json, one entry a line")
    .option("--request <id>", "only the entries of this call; the start of its id will do", requestArgument)
    .addHelpText("after", examples("tfaas logs score --follow", "tfaas logs score --request 5f2c91d0"))
    .action((name: string, _options, command: Command) => showLogs(name, command.optsWithGlobals<LogsOptions>()));
}

async function showLogs(name: string, options: LogsOptions): Promise<void> {
  const { follow, request, json } = options;
  const gathered: LogEntry[] = [];
  let count = 0;
  await withClient(options, async (client) => {
    const signal = follow ? whenUserLeaves() : undefined;
    if (follow) note(`Following ${name}. Ctrl-C stops.`);
    for await (const entry of client.logs(name, { follow, signal })) {
      // A gap may be where the call's entries were.
      if (request && entry.hash !== "" && !entry.requestId?.startsWith(request)) continue;
      count++;
      if (json && !follow) gathered.push(entry);
      else printLine(json ? JSON.stringify(entry) : formatLogEntry(entry));
      if (follow && process.stdout.writableNeedDrain) await once(process.stdout, "drain", { signal }).catch(() => []);
    }
  });
  if (follow) return;
  if (json) printJson({ entries: gathered });
  else if (count === 0) note(request ? `${name} has no entries for that request.` : `${name} has logged nothing.`);
}

/** Ctrl-C, or a reader such as `head` that has had enough. */
function whenUserLeaves(): AbortSignal {
  const leaving = new AbortController();
  const leave = () => leaving.abort();
  process.once("SIGINT", leave).once("SIGTERM", leave);
  process.stdout.once("error", leave).once("close", leave);
  return leaving.signal;
}

function requestArgument(id: string): string {
  if (/^[0-9a-f]{1,32}$/i.test(id)) return id.toLowerCase();
  throw new UsageError(
    "--request takes a request id: up to 32 hex digits, as an error or Tfaas-Request-Id gives them.",
  );
}
