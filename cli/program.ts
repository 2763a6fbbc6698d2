import { Command, CommanderError } from "commander";
import { asTfaasError, type TfaasError } from "../sdk/errors.js";
import { packageVersion } from "../shared/package-root.js";
import { COMMAND_GROUPS } from "./commands.js";
import { note, oneLine, printJson } from "./output.js";
import { paint, styled, usesColour } from "./style.js";
import { examples, UsageError } from "./usage.js";

const EXIT_FAILED = 1;
const EXIT_WRONG_USAGE = 2;

// What similar tools call these commands. No spelling leads from one to the other.
const MEANT_BY = new Map([
  ["tail", "logs --follow"],
  ["publish", "deploy"],
  ["call", "invoke"],
  ["run", "invoke"],
  ["rm", "delete"],
  ["remove", "delete"],
  ["deployments", "versions"],
  ["secret put", "secret set"],
  ["secret add", "secret set"],
  ["secret bulk", "secret import"],
  ["secret rm", "secret delete"],
  ["token delete", "token revoke"],
  ["key delete", "key revoke"],
]);

/** Runs one command line, and gives its exit status. */
export async function run(args: string[]): Promise<number> {
  const [first, ...rest] = args;
  if (first === "help") return run([...rest, "--help"]);
  const words = args.filter((arg) => !arg.startsWith("-"));
  let path = "tfaas";
  try {
    const program = await createProgram((name) => name === words[0]);
    const meant = findCommand(program, words);
    path = ["tfaas", ...words.slice(0, meant.depth)].join(" ");
    // Given --help, the parser would pass over a mistyped command without a word.
    const isMistyped = meant.command.commands.length > 0 && words.length > meant.depth;
    const synonym = isMistyped ? MEANT_BY.get(words.slice(0, meant.depth + 1).join(" ")) : undefined;
    if (synonym) throw new UsageError(`unknown command '${words[meant.depth]}'\n(Did you mean tfaas ${synonym}?)`);
    await program.parseAsync(isMistyped ? args.filter((arg) => arg !== "--help" && arg !== "-h") : args, {
      from: "user",
    });
    return 0;
  } catch (thrown) {
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return 0;
    const error = thrown instanceof CommanderError ? asUsageError(thrown, path) : asTfaasError(thrown);
    const { code, message, requestId } = error;
    const reference = `(${code}${requestId ? `, request ${requestId}` : ""})`;
    // These words may be a stranger's.
    const words = code === "REJECTED" ? oneLine(message) : message;
    // From the raw arguments, as they may be what failed to parse.
    if (args.includes("--json")) printJson({ error: { code, message, requestId } });
    else note([styled("red", "error:"), ` ${words}\n  `, styled("dim", reference)]);
    return error instanceof UsageError ? EXIT_WRONG_USAGE : EXIT_FAILED;
  }
}

/** The parser. A command that is not needed has only its line in the help. */
export async function createProgram(isNeeded: (name: string) => boolean): Promise<Command> {
  const program = new Command("tfaas")
    .description("Serverless JavaScript for machines that nobody has to trust.")
    .version(packageVersion, "-V, --version", "print the version")
    .option("--json", "print one JSON value on stdout, for failures too")
    .helpOption("-h, --help", "show the usage, with an example")
    .helpCommand(false)
    .addHelpText("after", examples("tfaas deploy handler.ts", `tfaas invoke handler --data '{"income":52000}'`))
    .configureHelp({ showGlobalOptions: true, styleTitle: (title) => paint("bold", title) })
    .configureOutput({
      outputError: () => undefined,
      getOutHasColors: () => usesColour(process.stdout),
      getErrHasColors: () => usesColour(process.stderr),
    })
    .exitOverride();
  for (const [heading, entries] of Object.entries(COMMAND_GROUPS)) {
    program.commandsGroup(heading);
    for (const [name, summary, load] of entries) {
      if (isNeeded(name)) (await load())(program);
      else program.command(name).summary(summary);
    }
  }
  return program;
}

/** The command that the leading words name, and how many of them that takes. */
function findCommand(command: Command, words: string[], depth = 0): { command: Command; depth: number } {
  const next = command.commands.find((each) => each.name() === words[depth]);
  return next ? findCommand(next, words, depth + 1) : { command, depth };
}

function asUsageError(thrown: CommanderError, path: string): TfaasError {
  const reason = thrown.code === "commander.help" ? "no command was given" : thrown.message.replace(/^error: /, "");
  return new UsageError(`${reason}\n"${path} --help" shows the usage.`);
}
