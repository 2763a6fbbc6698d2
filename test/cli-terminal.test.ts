// Help, colour, progress and pipes.
import { once } from "node:events";
import type { Command } from "commander";
import { createProgram } from "../cli/program.js";
import { usesColour } from "../cli/style.js";
import { allCommands, checkCommandLines } from "./support/command-lines.js";
import { COMMAND, Sandbox } from "./support/sandbox.js";

const sandbox = new Sandbox();
afterAll(() => sandbox.dispose());

const RED_ERROR = "\x1b[31merror:\x1b[0m";
const ERASE_LINE = "\r\x1b[K";
const env = { TERM: "xterm", NO_COLOR: "" };

const pathOf = (command: Command): string => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : "tfaas");

function helpOf(command: Command): string {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help;
}

it("gives every command an example of itself, which its parser accepts", async () => {
  const commands = allCommands(await createProgram(() => true));
  expect(commands.map(pathOf)).toEqual(expect.arrayContaining(["tfaas deploy", "tfaas host restore"]));
  for (const command of commands) {
    const examples = [...helpOf(command).matchAll(/^ {2}\$ (.*)/gm)].map(([, line]) => line);
    expect(examples).toContainEqual(expect.stringContaining(pathOf(command)));
    for (const [, file] of examples.join("\n").matchAll(/< ?([\w.-]+)/g)) sandbox.write(file, "");
    await checkCommandLines(examples.join("\n"), sandbox.dir);
  }
});

describe("--help", () => {
  const spy = sandbox.write("spy.cjs", 'process.on("exit", () => console.error(Object.keys(require.cache).join()));');

  it("lists the commands in groups, and loads none of them", async () => {
    const { status, stdout, stderr } = await sandbox.run(process.execPath, ["--require", spy, COMMAND, "--help"]);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^Deploy:\n {2}deploy [^]*^Operate:\n {2}host /m)]);
    expect(new Set(stderr.match(/(?<=node_modules\/)[^/]+/g))).toEqual(new Set(["commander"]));
  });

  it("loads no webpack, for any command", async () => {
    const loadAll = `require(${JSON.stringify(COMMAND.replace("main.js", "program.js"))}).createProgram(() => true)`;
    const { stderr } = await sandbox.run(process.execPath, ["--require", spy, "--eval", loadAll]);
    expect(stderr).toContain("commands/deploy.js");
    expect(stderr).not.toMatch(/node_modules\/(webpack|@swc)/);
  });
});

it.each([
  [true, {}, true],
  [false, {}, false],
  [true, { NO_COLOR: "1" }, false],
  [true, { NO_COLOR: "" }, true],
  [true, { TERM: "dumb" }, false],
  [true, { FORCE_COLOR: "0" }, false],
  [false, { FORCE_COLOR: "1", NO_COLOR: "1" }, true],
])("with a terminal %s and %j, uses colour: %s", (isTTY, variables, expected) => {
  expect(usesColour({ isTTY }, variables)).toBe(expected);
});

it("spins and colours on a terminal, and prints plain lines elsewhere", async () => {
  const args = ["build", "missing.ts"];
  const { stdout: shown } = await sandbox.onTerminal(args, { env });
  expect(shown).toContain(`${ERASE_LINE}⠋ Building missing.ts`);
  expect(shown).toContain(ERASE_LINE + RED_ERROR);
  expect((await sandbox.tfaas(args, { env })).stderr).toMatch(/^Building missing\.ts\nerror: [\n -~]*$/);
});

it("obeys NO_COLOR and FORCE_COLOR, and never colours JSON", async () => {
  const forced = { env: { FORCE_COLOR: "1" } };
  expect((await sandbox.onTerminal(["nope"], { env: { ...env, NO_COLOR: "1" } })).stdout).toMatch(/^error: /);
  expect((await sandbox.tfaas(["nope"], forced)).stderr).toContain(RED_ERROR);
  expect((await sandbox.json(["nope"], forced)).value.error.code).toBe("BAD_INPUT");
});

it.each([
  ["whoami", 0],
  ["nope", 2],
])("keeps the exit status of %s when its readers have left", async (command, status) => {
  const child = sandbox.spawn(process.execPath, [COMMAND, command]);
  child.stdout.destroy();
  child.stderr.destroy();
  expect(await once(child, "exit")).toEqual([status, null]);
});
