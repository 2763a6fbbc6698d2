import { inRepo } from "../lib/paths.js";
import { run } from "../lib/processes.js";

export async function checkTypes(): Promise<void> {
  // Code that runs inside isolates has neither Node's types nor the DOM's, so it is a project of its own.
  for (const project of [".", "enclave/api"]) await node("typescript/bin/tsc", "--project", project);
}

export function eslint(): Promise<void> {
  return node("eslint/bin/eslint.js", "--max-warnings=0", ".");
}

export function prettier(mode: "check" | "write"): Promise<void> {
  return node("prettier/bin/prettier.cjs", `--${mode}`, "--log-level=warn", ".");
}

function node(script: string, ...args: string[]): Promise<void> {
  return run(process.execPath, [inRepo("node_modules", script), ...args]);
}
