import { spawn } from "node:child_process";
import { COMMAND, outcomeOf, type Outcome, type Sandbox } from "./sandbox.js";

const IN_TERMINAL = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

/** Runs the command on a terminal, and types each answer once its prompt shows. `stdout` is all that was shown. */
export function onTerminal(
  sandbox: Sandbox,
  args: string[],
  ...answers: [prompt: string, keys: string][]
): Promise<Outcome> {
  const child = spawn("python3", ["-c", IN_TERMINAL, process.execPath, COMMAND, ...args], {
    cwd: sandbox.dir,
    env: { ...process.env, TFAAS_HOME: sandbox.home },
  });
  const outcome = outcomeOf(child);
  let shown = "";
  child.stdout.on("data", (text: string) => {
    shown += text;
    const [prompt, keys] = answers[0] ?? [];
    if (prompt === undefined || !shown.includes(prompt)) return;
    answers.shift();
    shown = "";
    child.stdin.write(keys);
  });
  return outcome;
}
