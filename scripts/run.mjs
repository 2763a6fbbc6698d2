import { runTask } from "./lib/run-task.mjs";

const [name = "build", ...args] = process.argv.slice(2);
await runTask(name, args);
