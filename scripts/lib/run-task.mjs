import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { installDependencies } from "./npm-dependencies.mjs";

/**
 * Runs scripts/tasks/<name>.ts. Plain JavaScript, since a fresh clone has nothing that runs TypeScript.
 * @param {string} name
 * @param {string[]} args
 */
export async function runTask(name, args) {
  const root = fileURLToPath(new URL("../..", import.meta.url));
  try {
    process.chdir(root);
    installDependencies(root);
    /** @type {(id: string) => unknown} */
    const load = createRequire(import.meta.url);
    load("tsx/cjs");
    const task = /** @type {{ main(args: string[]): Promise<void> }} */ (load(`../tasks/${name}.ts`));
    await task.main(args);
  } catch (error) {
    // A plain Error or a TfaasError names its cause; any other kind is a bug in the scripts, and needs its stack.
    console.error(error instanceof Error && /^(Tfaas)?Error$/.test(error.name) ? `error: ${error.message}` : error);
    process.exitCode = 1;
  }
}
