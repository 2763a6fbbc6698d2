import type { Command } from "commander";
import { TfaasError } from "../../sdk/errors.js";
import type { KvPage } from "../../sdk/index.js";
import { deleteIfSure, type DeleteOptions } from "../confirm.js";
import { connectedCommand, functionArgument, withClient, type ConnectionOptions } from "../connection.js";
import { parseData, printable, readDataSource } from "../data.js";
import { parseLifetime } from "../lifetime.js";
import { note, oneLine, printJson, printResult } from "../output.js";
import { examples, UsageError, wholeNumber } from "../usage.js";

export function addKv(program: Command): void {
  const kv = program
    .command("kv")
    .description("read and change the state of one of your functions")
    .addHelpText("after", examples("tfaas kv list shop --prefix order/"));
  const add = (name: string) =>
    connectedCommand(kv, name).argument("<function>", "the name of one of yours", functionArgument);
  add("get")
    .description("print a key's value as JSON")
    .argument("<key>", "as ctx.kv has it")
    .addHelpText("after", examples("tfaas kv get shop order/17"))
    .action(get);
  add("set")
    .description("set a key")
    .argument("<key>", "as ctx.kv has it")
    .argument("<value>", "JSON, plain words for a string, @file, or - for stdin")
    .option("--bytes", "store the value as it is, as a Uint8Array")
    .option("--expires <time>", "how long it lasts, as in 30s, 12h or 90d (default: for ever)", parseLifetime)
    .addHelpText("after", examples(`tfaas kv set shop prices '{"tea":3}'`, "tfaas kv set shop logo @logo.png --bytes"))
    .action(set);
  add("list")
    .description("list keys, in order")
    .option("--prefix <text>", "only those that start with this")
    .option("--limit <count>", "at most so many (default: all)", wholeNumber("--limit", 1))
    .option("--cursor <cursor>", "go on where a list with --limit stopped")
    .addHelpText("after", examples("tfaas kv list shop --prefix order/ --limit 100"))
    .action(list);
  add("delete")
    .description("delete a key")
    .argument("<key>", "as ctx.kv has it")
    .option("-y, --yes", "do not ask first")
    .addHelpText("after", examples("tfaas kv delete shop order/17 --yes"))
    .action(deleteKey);
}

async function get(name: string, key: string, options: ConnectionOptions): Promise<void> {
  const value = await withClient(options, (client) => client.kv(name).get(key));
  if (value !== undefined) return printJson(printable(value));
  throw new TfaasError("NOT_FOUND", `${name} has no key ${JSON.stringify(key)}. See "tfaas kv list ${name}".`);
}

interface SetOptions extends ConnectionOptions {
  bytes?: boolean;
  expires?: number;
}

async function set(name: string, key: string, text: string, options: SetOptions, command: Command): Promise<void> {
  const source = await readDataSource(text, "the value");
  const value = options.bytes ? source.bytes : source.isInline ? parseInline(text) : parseData(source);
  await withClient(options, (client) => client.kv(name).set(key, value, { ttlMs: options.expires }));
  printResult(command, { set: key }, `Set ${oneLine(key)}`);
}

function parseInline(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // What was meant as JSON must not be stored as a string.
    if (!/^\s*["[{]/.test(text)) return text;
    throw new UsageError(`The value is not JSON. Quote it for your shell, as in '{"tea":3}'.`);
  }
  // Such as a long id, or a short hash like 1234e567, which would be stored as null.
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new UsageError(`The value is a number too large to keep exactly. For a string, write '"${text.trim()}"'.`);
  }
  return value;
}

interface ListOptions extends ConnectionOptions {
  prefix?: string;
  limit?: number;
  cursor?: string;
}

async function list(name: string, options: ListOptions, command: Command): Promise<void> {
  const { prefix, limit = Number.MAX_SAFE_INTEGER } = options;
  const keys: string[] = [];
  let { cursor } = options;
  await withClient(options, async (client) => {
    do {
      const page: KvPage = await client.kv(name).list({ prefix, cursor, limit: limit - keys.length });
      keys.push(...page.keys);
      cursor = page.cursor;
    } while (cursor !== undefined && keys.length < limit);
  });
  if (cursor !== undefined) note(`There are more. Go on with --cursor ${oneLine(JSON.stringify(cursor))}.`);
  // A script would take any line on stdout for a key.
  if (keys.length === 0 && !command.optsWithGlobals<{ json?: boolean }>().json) return note("No keys.");
  printResult(command, { keys, cursor }, keys.map(oneLine).join("\n"));
}

async function deleteKey(name: string, key: string, options: DeleteOptions, command: Command): Promise<void> {
  await deleteIfSure(`the key ${JSON.stringify(key)}`, options, (client) => client.kv(name).delete(key));
  printResult(command, { deleted: key }, `Deleted ${oneLine(key)}`);
}
