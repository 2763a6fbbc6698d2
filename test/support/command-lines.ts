// Checks shell commands against the real parsers, and runs none of them.
import { execFileSync } from "node:child_process";
import type { Command } from "commander";
import { parseOptions as parseBenchOptions } from "../../bench/options.js";
import { createProgram } from "../../cli/program.js";
import { scripts } from "../../package.json";

const VARIABLES = {
  PROVIDER: "a".repeat(32),
  REALM: "b".repeat(32),
  FROM: "c".repeat(64),
  TO: "d".repeat(64),
  MEASUREMENT: "e".repeat(64),
  HASH: `sha256:${"f".repeat(64)}`,
};

// With no PATH, bash finds no program, and so hands each command to this function, expanded.
const RECORDER = String.raw`
  PATH=/nonexistent
  exec 3>&1 >/dev/null
  command_not_found_handle() { printf '%s\0' "$@" $'\n' >&3; }
  dist/cli/main.js() { tfaas "$@"; }
  cd() { :; }
`;

/** Throws unless each `tfaas` and `npm run` in the script would be accepted. Redirections happen in `cwd`. */
export async function checkCommandLines(script: string, cwd: string): Promise<void> {
  const recorded = execFileSync("bash", ["--norc", "-ec", RECORDER + script], {
    cwd,
    env: VARIABLES,
    encoding: "utf8",
  });
  for (const line of recorded.split("\0\n\0").slice(0, -1)) {
    const words = line.split("\0");
    const [program, ...args] = words[0] === "npx" ? words.slice(1) : words;
    if (program === "tfaas") await parseOnly(args);
    if (program === "npm" && args[0] === "run") checkScript(args.slice(1));
  }
}

export const allCommands = (parent: Command): Command[] =>
  parent.commands.flatMap((command) => [command, ...allCommands(command)]);

async function parseOnly(args: string[]): Promise<void> {
  const program = await createProgram((name) => name === args[0]);
  for (const command of allCommands(program)) if (command.commands.length === 0) command.action(() => undefined);
  await program.parseAsync(args, { from: "user" }).catch((cause) => {
    throw new Error(`tfaas ${args.join(" ")}: ${cause.message}`, { cause });
  });
}

function checkScript(args: string[]): void {
  const [name, , ...passedOn] = args.filter((arg) => arg !== "--silent");
  if (!(name in scripts)) throw new Error(`package.json has no script named ${name}`);
  if (name === "bench") parseBenchOptions(passedOn);
}
