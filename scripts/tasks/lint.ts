import { clangFormat } from "../checks/clang-format.js";
import { clangTidy } from "../checks/clang-tidy.js";
import { checkTypes, eslint, prettier } from "../checks/javascript.js";
import { progress } from "../lib/processes.js";
import { main as buildJs } from "./build-js.js";

const checks = new Map([
  ["prettier", () => prettier("check")],
  ["tsc", checkTypes],
  ["eslint", eslint],
  ["clang-format", () => clangFormat("check")],
  ["clang-tidy", clangTidy],
]);

/** Runs the named checks, or all of them. A failure does not stop the rest. */
export async function main(names: string[]): Promise<void> {
  const unknown = names.find((name) => !checks.has(name));
  if (unknown) throw new Error(`there is no check named ${unknown}. Choose from ${[...checks.keys()].join(", ")}.`);
  await buildJs();
  const failed: string[] = [];
  for (const [name, check] of checks) {
    if (names.length > 0 && !names.includes(name)) continue;
    progress(`checking with ${name}`);
    await check().catch((error: Error) => {
      console.error(error.message);
      failed.push(name);
    });
  }
  if (failed.length > 0) throw new Error(`these checks failed: ${failed.join(", ")}`);
}
