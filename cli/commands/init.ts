import { relative, resolve } from "node:path";
import type { Command } from "commander";
import { makeProject } from "../init/project.js";
import { printResult, table } from "../output.js";
import { styled } from "../style.js";
import { examples, UsageError } from "../usage.js";

export function addInit(program: Command): void {
  program
    .command("init")
    .description("make a project with a handler and its test; overwrites nothing")
    .argument("[folder]", "where; it is made if need be", ".")
    .addHelpText("after", examples("tfaas init", "tfaas init my-function"))
    .action(init);
}

function init(folder: string, _options: unknown, command: Command): void {
  if (folder === "") throw new UsageError("The folder's name is empty. Name one, or leave it out for this one.");
  const directory = resolve(folder);
  const { files, install, test } = makeProject(directory);
  const path = relative(".", directory);
  const next = [
    ...(path === "" ? [] : [`cd ${quoted(path)}`]),
    install,
    test,
    "npx tfaas dev handler.ts",
    "npx tfaas deploy handler.ts",
    `npx tfaas invoke handler --data '{"name":"Ada"}'`,
  ];
  const list = table(files.map(({ name, action, detail }) => [action, name, detail ?? ""]));
  const steps = next.map((step) => styled("cyan", `\n  ${step}`));
  printResult(command, { directory, files, next }, [list, "\n\nNext:", steps]);
}

function quoted(path: string): string {
  const safe = path.startsWith("-") ? `./${path}` : path;
  return /^[\w./-]+$/.test(safe) ? safe : `'${safe.replaceAll("'", `'\\''`)}'`;
}
