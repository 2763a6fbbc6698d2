// npm runs `prepare` before it packs this package or installs it from git, where it must build. It also runs it after
// a plain `npm ci` or `npm install` in a clone, where nobody has asked for a native build yet.
import { realpathSync } from "node:fs";
import { runTask } from "./lib/run-task.mjs";

const { npm_command: command = "", npm_config_global: global, npm_config_local_prefix: project } = process.env;
const isOwnProject = project !== undefined && realpathSync(project) === process.cwd();

if (!isOwnProject || global === "true" || ["pack", "publish", "link"].includes(command)) {
  await runTask("build", []);
}
